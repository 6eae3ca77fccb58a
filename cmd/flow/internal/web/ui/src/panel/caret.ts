/** Where a place in one text is in another, which differs from it in some lines. */
export function movedCaret(before: string, after: string, at: number): number {
  if (after.startsWith(before.slice(0, at))) return at;
  if (after.endsWith(before.slice(at))) return after.length - (before.length - at);
  const above = before.slice(0, at).split("\n");
  const row = above.length - 1;
  const old = before.split("\n");
  const lines = after.split("\n");
  // The same line, best with the same neighbours, and then the nearest.
  const fit = (i: number) =>
    (lines[i] === old[row] ? 4 : 0) +
    Number(lines[i - 1] === old[row - 1]) +
    Number(lines[i + 1] === old[row + 1]) -
    Math.abs(i - row) / (lines.length + old.length);
  const best = lines.reduce((found, _, i) => (fit(i) > fit(found) ? i : found), 0);
  const start = lines.slice(0, best).reduce((length, line) => length + line.length + 1, 0);
  const [column, end] = [above[row]?.length ?? 0, lines[best]?.length ?? 0];
  // From the end of a line that has changed, the same column would be inside a word.
  return start + (above[row] === old[row] ? end : Math.min(column, end));
}
