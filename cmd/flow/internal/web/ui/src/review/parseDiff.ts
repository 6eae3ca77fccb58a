export interface Line {
  number: number;
  text: string;
}

/** One row of a side-by-side diff. A row with neither side stands for lines that are left out. */
export interface Row {
  left?: Line;
  right?: Line;
  same?: boolean;
}

export interface FileDiff {
  path: string;
  change: "added" | "changed" | "removed";
  rows: Row[];
}

// The header names the file twice, as a/PATH b/PATH. An unusual name is quoted, with its bytes in octal.
function pathOf(names: string) {
  const name = names.slice((names.length + 1) / 2);
  if (!name.startsWith('"')) return name.slice(2);
  const escaped = name
    .slice(3, -1)
    .replace(/%|\\([0-7]{3}|["\\])/g, (_, code?: string) =>
      code?.length === 3 ? `%${parseInt(code, 8).toString(16).padStart(2, "0")}` : (code ?? "%25"),
    );
  try {
    return decodeURIComponent(escaped);
  } catch {
    return name;
  }
}

/** Reads a unified diff in git's form. Each added line is put beside the removed one that it replaces. */
export function parseDiff(diff: string): FileDiff[] {
  const files: FileDiff[] = [];
  let [left, right, unpaired] = [0, 0, 0];
  let inHunk = false;
  for (const line of diff.split("\n")) {
    const file = files.at(-1);
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    const text = line.slice(1);
    if (line.startsWith("diff --git ")) {
      files.push({ path: pathOf(line.slice("diff --git ".length)), change: "changed", rows: [] });
      inHunk = false;
    } else if (!file) {
      continue;
    } else if (hunk) {
      if (inHunk) file.rows.push({});
      [left, right, unpaired, inHunk] = [Number(hunk[1]), Number(hunk[2]), 0, true];
    } else if (!inHunk) {
      if (line.startsWith("new file")) file.change = "added";
      if (line.startsWith("deleted file")) file.change = "removed";
    } else if (line.startsWith("-")) {
      file.rows.push({ left: { number: left++, text } });
      unpaired++;
    } else if (line.startsWith("+")) {
      const partner = unpaired > 0 ? file.rows.at(-unpaired--) : undefined;
      if (partner) partner.right = { number: right++, text };
      else file.rows.push({ right: { number: right++, text } });
    } else if (line.startsWith(" ")) {
      file.rows.push({ left: { number: left++, text }, right: { number: right++, text }, same: true });
      unpaired = 0;
    }
  }
  return files;
}

/** Splits a line into what it shares with another at its start, what differs, and what it shares at its end. */
export function differing(text: string, other: string): [string, string, string] {
  const words = (line: string) => line.match(/\w+|[^]/gu) ?? [];
  const [mine, theirs] = [words(text), words(other)];
  const most = Math.min(mine.length, theirs.length);
  let [start, end] = [0, 0];
  while (start < most && mine[start] === theirs[start]) start++;
  while (start + end < most && mine.at(-1 - end) === theirs.at(-1 - end)) end++;
  const stop = mine.length - end;
  return [mine.slice(0, start).join(""), mine.slice(start, stop).join(""), mine.slice(stop).join("")];
}
