/** Operations on the bits of a 32-bit word. */

export function reverseBits(word: number): number {
  let reversed = 0;
  for (let i = 0; i < 32; i++) reversed = (reversed << 1) | ((word >>> i) & 1);
  return reversed;
}

export function countOnes(word: number): number {
  let count = 0;
  for (let rest = word; rest !== 0; rest &= rest - 1) count++;
  return count;
}
