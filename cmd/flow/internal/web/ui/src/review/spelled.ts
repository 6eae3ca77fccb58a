const invisible = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/u;
// A tab, the end of a CRLF, and what an emoji is put together with.
const harmless = /\t|\r$|(?<=\p{ExtPict})\ufe0f|(?<=\p{ExtPict}(?:\ufe0f|\p{EMod})?)\u200d(?=\p{ExtPict})/u;
const suspect = new RegExp(`(?!${harmless.source})${invisible.source}`, "gu");

/** Spells out what in a line would be invisible to a reviewer, or would reorder it. */
export const spelled = (line: string) =>
  line.replace(suspect, (c) => `<U+${(c.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}>`);
