/** Suggestions for misspelt names. */

/** Comparing two names takes the product of their lengths. */
const LONGEST_NAME = 300;

/** `; did you mean 'NAME'?` for the candidate closest to `given`, or nothing when none is close. */
export function didYouMean(given: string, candidates: readonly string[]): string {
  if (given.length > LONGEST_NAME) return "";
  let best: string | null = null;
  let bestDistance = Math.min(Math.max(2, given.length / 3), 8) + 0.5;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - given.length) >= bestDistance) continue;
    const distance = editDistance(given.toLowerCase(), candidate.toLowerCase());
    if (distance >= bestDistance || distance >= given.length) continue;
    best = candidate;
    bestDistance = distance;
  }
  return best === null ? "" : `; did you mean '${best}'?`;
}

/** The fewest insertions, deletions and substitutions that turn `a` into `b`. */
function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++)
      next.push(Math.min(row[j + 1] + 1, next[j] + 1, row[j] + (a[i] === b[j] ? 0 : 1)));
    row = next;
  }
  return row[b.length];
}
