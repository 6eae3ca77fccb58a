import { usePrefs } from "../state/prefs";
import { controlFor } from "./commands";
import { firstLine, localTimes } from "./format";
import type { Sentence } from "./recognise";
import { commandMark, recognise, word } from "./wording";

const plain = (value: string) => (/^\d{4}-[\d-]+T[\d:.]+Z$/.test(value) ? localTimes(value) : value);

/** A sentence of the engine in the reader's language: text and commands by turns. What is not recognised stays as it is. */
export function pieces(text: string, trust: (sentence: Sentence) => boolean = () => true) {
  const sentence = text.includes(commandMark) ? undefined : recognise(text);
  if (!sentence || !trust(sentence)) return [text];
  return word(sentence, usePrefs.getState().language, plain)
    .split(commandMark)
    .map((piece, i, all) => (i % 2 === 0 && controlFor(all[i + 1] ?? "") ? piece.replace(/\brun(s?) $/, "use$1 ") : piece));
}

/** The same as plain text, for a place that can hold no link. */
export const say = (text: string, trust?: (sentence: Sentence) => boolean) =>
  pieces(text, trust)
    .map((piece, i) => (i % 2 === 0 ? piece : (controlFor(piece)?.label ?? `\`${piece}\``)))
    .join("");

/** The title of a draft or a revision. It counts as flow's own if a run or an entry made it, or if it names just what it changed. */
export function sayTitle({ message, author, files }: { message: string; author: string; files: string[] }) {
  const isChanged = (name = "") => /^[\da-f]{8,}$/.test(name) || files.some((file) => `/${file}/`.includes(`/${name}/`));
  const isEntry = files.length === 1 && /^(PROGRESS|VOICE)\.md$/.test(files[0] ?? "");
  return say(firstLine(message), ({ template, values, known }) => {
    const opensInOwnWords = template.words[0] !== "";
    return (
      isByRun({ author }) ||
      (isEntry && (known > 10 || message.includes(": "))) ||
      (opensInOwnWords && isChanged(values[0]?.text))
    );
  });
}

/** What a sentence says after its first colon, for a place that shows the rest already. */
export const sayDetail = (text: string) => say(text).replace(/^.*?(: |：)/, "");

/** Says which readings to trust in a paragraph of an entry. In its own entries flow speaks first, and may then quote others. */
export const inEntry = (byFlow: boolean, paragraph: number) => (sentence: Sentence) =>
  (byFlow && (paragraph === 0 || /^[A-Z]/.test(sentence.template.english))) ||
  // flow also asks in the name of whoever used up a loop's rounds. No one writes that many of its words by chance.
  sentence.known > 70;

export const isByRun = ({ author }: { author: string }) => author === "flow-run";

export const sayFirstLine = (entry: { author: string; text: string }) => say(firstLine(entry.text), inEntry(isByRun(entry), 0));
