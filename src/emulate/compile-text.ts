/** Compiles JavaScript text, which is how both emulators give their hot instructions loops of their own. */
let textsCompiled = 0;

/** The value of a JavaScript expression; null where a page's content security policy forbids compiling one. */
export function compileText<Value>(expression: string): Value | null {
  try {
    // The number keeps the engine from recognising the text and sharing what it learnt about an earlier copy.
    // oxlint-disable-next-line typescript/no-implied-eval
    return (new Function(`"use strict"; return (${expression}) // ${textsCompiled++}`) as () => Value)();
  } catch (error) {
    if (error instanceof EvalError) return null;
    throw error;
  }
}
