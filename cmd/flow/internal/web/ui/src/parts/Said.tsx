import { Fragment, use, useState } from "react";
import { createPortal } from "react-dom";
import { controlFor } from "../i18n/commands";
import { inEntry, isByRun, pieces } from "../i18n/engine";
import { show } from "../state/place";
import { PlanContext } from "../state/plan";
import { nameOf, Viewer } from "./KeptFiles";
import { LogDialog, logName } from "./Log";
import { Ticked } from "./Notice";

/** One of the engine's sentences, in the reader's language. A user's or an agent's own text never goes through this. */
export function Said({ text }: { text: string }) {
  return <Pieces list={pieces(text)} byFlow />;
}

/** An entry's text, with what flow itself wrote in the reader's language. flow writes every result. */
export function EntryText({ entry, result = false }: { entry: { author: string; text: string }; result?: boolean }) {
  return entry.text.split("\n\n").map((paragraph, i) => (
    <Fragment key={i}>
      {i > 0 && "\n\n"}
      <Pieces list={pieces(paragraph, inEntry(result || isByRun(entry), i))} byFlow={result || isByRun(entry)} />
    </Fragment>
  ));
}

function Pieces({ list, byFlow }: { list: string[]; byFlow: boolean }) {
  const Text = byFlow ? WithFiles : Ticked;
  return list.map((piece, i) => (i % 2 === 0 ? <Text key={i} text={piece} /> : <Command key={i} line={piece} />));
}

// A log or a kept file, where the sentence has it outside a code span.
const served =
  /(?<=^|[\s(（])(\.flow\/(?:(?:run\/)?logs|run\/evidence)\/[^\s`"]+?\.\w+)(?=[,;)]|\.?(?:$|\s)|[，。；）、])(?=[^`]*(?:`[^`]*`[^`]*)*$)/;

function WithFiles({ text }: { text: string }) {
  return text.split(served).map((part, i) => (i % 2 === 0 ? <Ticked key={i} text={part} /> : <FileLink key={i} path={part} />));
}

function FileLink({ path }: { path: string }) {
  const [open, setOpen] = useState(false);
  const isKept = path.startsWith(".flow/run/evidence/");
  const Shown = isKept ? Viewer : LogDialog;
  return (
    <>
      <button type="button" className="link" title={path} onClick={() => setOpen(true)}>
        {isKept ? nameOf(path) : `${logName(path)}.log`}
      </button>
      {open && createPortal(<Shown path={path} onClose={() => setOpen(false)} />, document.body)}
    </>
  );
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
