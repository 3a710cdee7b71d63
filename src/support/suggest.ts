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
  const row: number[] = [];
  for (let j = 0; j <= b.length; j++) row.push(j);
  for (let i = 0; i < a.length; i++) {
    let diagonal = row[0]++;
    for (let j = 0; j < b.length; j++) {
      const substituted = diagonal + Number(a.charCodeAt(i) !== b.charCodeAt(j));
      diagonal = row[j + 1];
      row[j + 1] = Math.min(diagonal + 1, row[j] + 1, substituted);
    }
  }
  return row[b.length];
}
