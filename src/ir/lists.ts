/**
 * Makes the IR's lists of values and of blocks. V8 has several kinds of array: `[]` starts as one of integers, and `map`
 * and `new Array` give ones that may have holes. Code that meets a new kind is compiled again, and converts the other
 * arrays that it sees, so a single one spreads to every pass. All that is made here is of the kind of `[a, b]`, as are
 * slices of it.
 */

/** Call it with no arguments: a rest parameter is the one empty array that is not of integers. */
export function emptyList<Item>(...none: Item[]): Item[] {
  return none;
}

export function filledList<Item>(length: number, item: Item): Item[] {
  if (length === 1) return [item];
  if (length === 2) return [item, item];
  if (length === 3) return [item, item, item];
  if (length === 4) return [item, item, item, item];
  const list = emptyList<Item>();
  while (list.length < length) list.push(item);
  return list;
}

/** As `map`. */
export function mapped<Item>(list: readonly Item[], change: (item: Item, index: number) => Item): Item[] {
  const changed = list.slice();
  for (let i = 0; i < changed.length; i++) changed[i] = change(changed[i], i);
  return changed;
}

/** The list with `item` after it, which may be a new one: a push would make room for 17, and most lists hold 1 or 2. */
export function appended<Item>(list: Item[], item: Item): Item[] {
  if (list.length === 0) return [item];
  if (list.length === 1) return [list[0], item];
  list.push(item);
  return list;
}

/** Popping a few items is several times faster than setting the length. */
export function truncate(list: unknown[], length: number): void {
  if (list.length - length > SHORT_LIST) list.length = length;
  else while (list.length > length) list.pop();
}

/** A short list keeps its order. In a long one the last item takes the place, so that the time is constant. */
export function removeAt(list: unknown[], index: number): void {
  const last = list.length - 1;
  if (last >= SHORT_LIST) list[index] = list[last];
  else for (let i = index; i < last; i++) list[i] = list[i + 1];
  list.pop();
}

export const SHORT_LIST = 24;
