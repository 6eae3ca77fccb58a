// engine.zh.json has the Chinese for each of the engine's templates, such as "%s is outdated: %s": "$1 已过时：@2".
//
//   $1    the first value, word for word; a command in braces counts as one value
//   @1    a value that is itself one of the engine's sentences, a state or a grade; never someone's own words
//   *1    a list of such sentences, or of names
//   $0    the name that the engine puts before the template, as for "now needs %s"
//   null  in place of the whole text, for a sentence that the page never shows, such as a commit's message
//
// A sentence that fits no template stays as it is.
import catalogue from "./engine.zh.json";
import { recogniser, type Sentence, separatorIn, Template, type Value } from "./recognise";
import { zh } from "./zh";

/** What the engine makes by cutting or chaining its sentences, or by putting a label before a quotation. */
const fragments: [string, string][] = [
  ["%s rejected it", "$1 驳回了它"],
  ["%q showing %q with at least %s", "$1，须输出 $2，至少 @3"],
  ["Summary:%s", "总结：$1"],
  ["Doubt:%s", "疑虑：$1"],
  ["Follow-up:%s", "后续事项：$1"],
  ["Files:%s", "文件：$1"],
];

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

export const templates = [...Object.entries<string | null>(catalogue), ...terms, ...fragments, ...joins].flatMap(
  ([english, chinese]) => (chinese === null ? [] : new Template(english, chinese)),
);

export const recognise = recogniser(templates);

const questionOpenings = templates.flatMap(({ words: [opening = ""] }) => (/^[A-Z].{12}/.test(opening) ? opening : []));

/** The engine quotes the start of a question. Where it asked that itself, too little is left to translate. */
const isOwnQuestion = (text: string) =>
  /…"?$/.test(text) && questionOpenings.some((opening) => text.replace(/^"/, "").startsWith(opening));

/** In what `word` returns, this stands before and after each command. */
export const commandMark = "\0";

/** Puts a sentence into a language. `plain` gives the text of a value that is not the engine's. */
export function word(sentence: Sentence, language: "en" | "zh", plain = (text: string) => text): string {
  const { template, subject, values } = sentence;
  const textOf = (value: Value | undefined) => {
    if (!value) return "";
    if (value.kind === "command") return commandMark + value.text + commandMark;
    if (language === "zh" && isOwnQuestion(value.text)) return "由 flow 提出";
    const separator = separatorIn(value.text);
    return value.items
      .map((item) => (typeof item === "string" ? plain(item) : word(item, language, plain)))
      .join(language === "en" ? separator : separator === ", " ? "、" : "；");
  };
  if (language === "en") return (subject && `${subject} `) + template.words.map((words, i) => words + textOf(values[i])).join("");
  const isName = (n?: string) => n === "0" || typeof values[Number(n) - 1]?.items[0] === "string";
  return template.chinese.split(/[$@*](\d)/).reduce((text, piece, i, pieces) => {
    if (i % 2 === 0) return joined(text, piece, isName(pieces[i - 1]));
    return joined(text, piece === "0" ? subject : textOf(values[Number(piece) - 1]), isName(piece));
  }, "");
}

/** Chinese has a space beside Latin text, and none between its own characters or beside its punctuation. A name keeps its spaces. */
function joined(left: string, right: string, keepSpace: boolean) {
  if (!left.trim()) return right.replace(/^ /, "");
  if (!right.trim()) return left + right;
  const [start, end] = [left.replace(/ $/, ""), right.replace(/^ /, "")];
  const seam = [start.slice(-1), end.charAt(0)];
  if (/[，。：；、？（）“”]/.test(seam.join(""))) return start + end;
  const han = seam.filter((character) => /\p{Script=Han}/u.test(character)).length;
  const spaced = start !== left || end !== right;
  return start + (han === 1 || (spaced && (han === 0 || keepSpace)) ? " " : "") + end;
}
