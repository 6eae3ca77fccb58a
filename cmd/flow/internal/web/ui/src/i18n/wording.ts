import catalogue from "./engine.zh.json";
import { recogniser, type Sentence, separatorIn, Template, type Value } from "./recognise";
import { zh } from "./zh";

/** The ways in which the engine joins its sentences with no words of its own. */
const joins: [string, string][] = [
  ["%s: %s", "@1：$2"],
  ["%s: %s", "$1：@2"],
  ["%s; %s", "@1；@2"],
  ["%s. %s", "@1。@2"],
  ["%s.", "@1。"],
  ["%s: {flow %s}", "@1：$2"],
  ["%s ({flow answer %s TEXT})", "@1（$2）"],
  ["{flow %s}", "$1"],
  ["`{flow %s}`", "$1"],
];

/** States and grades are named as everywhere else on the page. */
const terms = Object.entries(zh).filter(([english]) => /^[a-z]+$/.test(english));

export const templates = [...Object.entries<string | null>(catalogue), ...terms, ...joins].flatMap(([english, chinese]) =>
  chinese === null ? [] : new Template(english, chinese),
);

export const recognise = recogniser(templates);

/** In what `word` returns, this stands before and after each command. */
export const commandMark = "\0";

/** Puts a sentence into a language. `plain` gives the text of a value that is not the engine's. */
export function word(sentence: Sentence, language: "en" | "zh", plain = (text: string) => text): string {
  const { template, subject, values } = sentence;
  const textOf = (value: Value | undefined) => {
    if (!value) return "";
    if (value.kind === "command") return commandMark + value.text + commandMark;
    const separator = separatorIn(value.text);
    return value.items
      .map((item) => (typeof item === "string" ? plain(item) : word(item, language, plain)))
      .join(language === "en" ? separator : separator === ", " ? "、" : "；");
  };
  if (language === "en") return (subject && `${subject} `) + template.words.map((words, i) => words + textOf(values[i])).join("");
  const pieces = template.chinese.split(/[$@*](\d)/);
  let text = "";
  let spaced = false;
  for (const [i, piece] of pieces.entries()) {
    const isValue = i % 2 === 1;
    const next = !isValue ? piece.trim() : piece === "0" ? subject : textOf(values[Number(piece) - 1]);
    spaced ||= !isValue && piece.startsWith(" ");
    if (!next) continue;
    text += gap(text.slice(-1), next.charAt(0), spaced) + next;
    spaced = !isValue && piece.endsWith(" ");
  }
  return text;
}

/** Chinese has a space beside Latin text, and none between its own characters or beside its punctuation. */
function gap(left: string, right: string, spaced: boolean) {
  if (!left || /[，。：；、？（）“”]/.test(left + right)) return "";
  const han = [left, right].filter((character) => /\p{Script=Han}/u.test(character)).length;
  return han === 1 || (han === 0 && spaced) ? " " : "";
}
