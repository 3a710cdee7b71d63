/** Summing up and printing measurements. */

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function geometricMean(values: readonly number[]): number {
  return Math.exp(sum(values.map(Math.log)) / values.length);
}

/** The first column is aligned to the left, and the rest to the right. */
export function printTable(table: readonly (readonly string[])[]): void {
  const widths = table[0].map((_, column) => Math.max(...table.map((line) => line[column].length)));
  const pad = (cell: string, column: number): string => cell[column === 0 ? "padEnd" : "padStart"](widths[column]);
  console.log(`\n${table.map((line) => line.map(pad).join("  ")).join("\n")}`);
}
