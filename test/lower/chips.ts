/** Between them, these chips take every row of the table of expansions. */
export const GCN = ["tahiti", "gfx900"];
export const CHIPS = [...GCN, "cayman", "barts", "rv730"];
