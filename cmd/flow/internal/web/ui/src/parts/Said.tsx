import { Fragment, use } from "react";
import { controlFor } from "../i18n/commands";
import { inEntry, isByRun, pieces } from "../i18n/engine";
import { show } from "../state/place";
import { PlanContext } from "../state/plan";
import { Ticked } from "./Notice";

/** One of the engine's sentences, in the reader's language. A user's or an agent's own text never goes through this. */
export function Said({ text }: { text: string }) {
  return <Pieces list={pieces(text)} />;
}

/** An entry's text, with what flow itself wrote in the reader's language. flow writes every result. */
export function EntryText({ entry, result = false }: { entry: { author: string; text: string }; result?: boolean }) {
  return entry.text.split("\n\n").map((paragraph, i) => (
    <Fragment key={i}>
      {i > 0 && "\n\n"}
      <Pieces list={pieces(paragraph, inEntry(result || isByRun(entry), i))} />
    </Fragment>
  ));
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
