// The engine's sentences arrive as English text, and many were stored long ago, in a journal or in git.
// So the page finds the template that a sentence was made from, and its values.

/** A verb of Go's fmt, or a command in braces. */
const hole = /(`\{(?:flow |person: |-)[^}]*\}`|\{(?:flow |person: |-)[^}]*\}|%(?:\[\d\])?[.\d]*[a-z])/;
const quoted = String.raw`"(?:\\.|[^"\\])*"`;
/** What a sentence starts with is a name. That keeps a template from matching in the middle of someone's words. */
const name = `${quoted}|(?:(?![:;,] )[^"“\`\\n])+?`;
const deepest = 8;

/** A value is taken word for word ($), or is itself one of the engine's sentences (@), or a list of those (*). */
type Kind = "$" | "@" | "*" | "command";

export interface Value {
  kind: Kind;
  text: string;
  /** What the text is made of: one item, or those of a list. */
  items: (Sentence | string)[];
}

export interface Sentence {
  template: Template;
  /** The name that a template with $0 is said of. */
  subject: string;
  values: Value[];
  /** How many characters are the engine's own. The reading with the most wins. */
  known: number;
  /** Set if it ends in someone else's words, after a colon. */
  endsQuoting: boolean;
}

export class Template {
  /** The text around the holes. */
  readonly words: string[];
  readonly kinds: Kind[];
  /** Set if it is only punctuation between other sentences. */
  readonly isJoin: boolean;
  private readonly holes: string[];
  private compiled?: RegExp[];

  constructor(
    readonly english: string,
    readonly chinese: string,
  ) {
    const pieces = english.split(hole);
    this.words = pieces.filter((_, i) => i % 2 === 0);
    this.isJoin = !/[a-z]/i.test(english.replace(/%./g, ""));
    this.holes = pieces.filter((_, i) => i % 2 === 1);
    this.kinds = this.holes.map((text, i) =>
      text.startsWith("%") ? ((["@", "*"] as const).find((kind) => chinese.includes(`${kind}${i + 1}`)) ?? "$") : "command",
    );
  }

  /** The ways to cut a text into a subject and values. */
  cuts(text: string) {
    if (!this.words.every((words) => text.includes(words))) return [];
    this.compiled ??= (this.kinds.includes("@") ? [".*?", ".*"] : [".*?"]).map((any) => this.pattern(any));
    return this.compiled.map((pattern) => pattern.exec(text)).filter((match) => match !== null);
  }

  private pattern(any: string) {
    const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    const values = this.holes.map((text, i) => {
      const command = /\{(?:person: )?((?:flow )?[-\w]+)/.exec(text)?.[1];
      if (command)
        return text.startsWith("`") ? `\`(${command}[^\`]*)\`` : `(${command}${text.endsWith(`${command}}`) ? "" : ".*?"})`;
      if (text.endsWith("q")) return `(${quoted})`;
      if (text.endsWith("d")) return String.raw`(-?\d+)`;
      return `(${this.kinds[i] !== "$" ? any : i === 0 && !this.words[0] ? name : ".*?"})`;
    });
    const subject = this.chinese.includes("$0") ? `(?:(${name}) )??` : "()";
    return new RegExp(`^${subject}${this.words.map((words, i) => escaped(words) + (values[i] ?? "")).join("")}$`, "s");
  }
}

/** Returns a function that finds the best reading of a text, if it has any. Joins must come last. */
export function recogniser(templates: Template[]) {
  const remembered = new Map<string, Sentence | undefined>();

  function recognise(text: string, depth: number) {
    if (depth > deepest || remembered.has(text)) return remembered.get(text);
    let best: Sentence | undefined;
    for (const template of templates)
      for (const [, subject = "", ...texts] of template.isJoin && best?.endsQuoting ? [] : template.cuts(text)) {
        const values = template.kinds.map((kind, i) => valueOf(kind, texts[i] ?? "", depth + 1));
        const reading = weigh(template, subject, values);
        if (reading && reading.known > (best?.known ?? 0)) best = reading;
      }
    remembered.set(text, best);
    return best;
  }

  function valueOf(kind: Kind, text: string, depth: number): Value {
    if (kind === "@") return { kind, text, items: [recognise(text, depth) ?? text] };
    if (kind !== "*") return { kind, text, items: [text] };
    const items = text.split(separatorIn(text)).map((item) => {
      const found = recognise(item, depth);
      // Lists hold names too, such as "done" or "add search".
      return found && item.includes(" ") && found.known > 7 ? found : item;
    });
    return { kind, text, items };
  }

  return (text: string) => {
    if (remembered.size > 20_000) remembered.clear();
    return recognise(text, 0);
  };
}

export const separatorIn = (list: string) => ["; ", ", and "].find((separator) => list.includes(separator)) ?? ", ";

const knownIn = (values: Value[]) =>
  values.flatMap((value) => value.items).reduce((sum, item) => sum + (typeof item === "string" ? 0 : item.known), 0);

/** Returns nothing for a reading that might take someone's words for the engine's. */
function weigh(template: Template, subject: string, values: Value[]): Sentence | undefined {
  const commands = values.filter((value) => value.kind === "command").length;
  const known = template.isJoin ? 0 : template.words.join("").length + 12 * commands;
  // A template such as "%s is %s" fits any English, so its values must be known too.
  const vague = commands === 0 && !/[a-z]{4}/i.test(template.words.join(" "));
  if (vague && values.some(({ kind, items }) => kind === "@" && typeof items[0] === "string")) return undefined;

  const quoting = values.findIndex(({ kind, items: [item] }) => kind === "@" && typeof item === "object" && item.endsQuoting);
  const endsInValue = template.words.at(-1) === "";
  // It takes more than "(see …)" to show that a quotation has ended.
  if (quoting >= 0 && (quoting < values.length - 1 || !endsInValue)) {
    if (template.isJoin || known + knownIn(values.slice(quoting + 1)) < 12) return undefined;
  }
  const last = values.at(-1);
  const item = last?.items.at(-1);
  const endsQuoting =
    endsInValue &&
    last?.kind !== "command" &&
    (typeof item === "object" ? item.endsQuoting : template.words.at(-2)?.endsWith(": ") === true);
  return { template, subject, values, known: known + knownIn(values), endsQuoting };
}
