import { Fragment, use } from "react";
import { controlFor } from "../i18n/commands";
import { pieces } from "../i18n/engine";
import type { Sentence } from "../i18n/recognise";
import { show } from "../state/place";
import { PlanContext } from "../state/plan";
import { Ticked } from "./Notice";

/** One of the engine's sentences, in the reader's language. A user's or an agent's own text never goes through this. */
export function Said({ text }: { text: string }) {
  return <Pieces list={pieces(text)} />;
}

/** An entry in which flow speaks first, and may then quote others. Anyone else's stays word for word. */
export function EntryText({ entry: { author, text }, result }: { entry: { author: string; text: string }; result?: boolean }) {
  const byFlow = result === true || author === "flow-run";
  return text.split("\n\n").map((paragraph, i) => {
    // flow also asks a question in the name of whoever used up a loop's rounds. No one writes that many of its words by chance.
    const trust = ({ template, known }: Sentence) => (byFlow && (i === 0 || /^[A-Z]/.test(template.english))) || known > 70;
    const list = pieces(paragraph, trust);
    return (
      <Fragment key={i}>
        {i > 0 && "\n\n"}
        {list[0] === paragraph && !(byFlow && i === 0) ? paragraph : <Pieces list={list} />}
      </Fragment>
    );
  });
}

function Pieces({ list }: { list: string[] }) {
  return list.map((piece, i) => (i % 2 === 0 ? <Ticked key={i} text={piece} /> : <Command key={i} line={piece} />));
}

function Command({ line }: { line: string }) {
  const control = controlFor(line);
  const file = use(PlanContext)?.steps.get(control?.step ?? "")?.path;
  if (!control || (control.step && !file)) return <code>{line}</code>;
  const open = file ? () => show({ file }) : control.open;
  if (!open) return control.label;
  return (
    <button type="button" className="link" onClick={open}>
      {control.label}
    </button>
  );
}
