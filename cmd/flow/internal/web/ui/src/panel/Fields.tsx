import { type ReactNode, useId, useState } from "react";
import type { Document, Field } from "../api/types";
import { AddRequirement } from "../draft/AddRequirement";
import { t } from "../i18n";
import { helpFor } from "../i18n/keys";
import { Ticked } from "../parts/Notice";
import { Paged } from "../parts/Paged";
import { typingIn, useDraft, write } from "../state/draft";
import { usePlan } from "../state/plan";
import { useTyping } from "./useTyping";

// The engine lists the fields that most steps have first.
const usual = 3;

const linesOf = (text: string) => text.split("\n").flatMap((line) => line.trim() || []);

/** A step's boxes and keys, for someone who knows no YAML. The engine says which there are. */
export function Fields({ doc, fresh }: { doc: Document; fresh: boolean }) {
  return doc.fields ? (
    <Form doc={doc} fields={doc.fields} fresh={fresh} />
  ) : (
    <p className="muted">{t("The fields come back when the text above has no errors.")}</p>
  );
}

function Form({ doc, fields, fresh }: { doc: Document; fields: Field[]; fresh: boolean }) {
  const isGate = usePlan().graph.nodes.some((step) => step.path === doc.path && step.gate);
  // Decided once, or a field would move away as it is filled in.
  const [first] = useState(
    () => new Set(fields.filter((field, i) => field.text || (i < usual && !isGate)).map(({ name }) => name)),
  );
  const rows = (wanted: boolean) =>
    fields.map((field) => first.has(field.name) === wanted && <Row key={field.name} doc={doc} field={field} fresh={fresh} />);
  return (
    <div className="fields">
      {rows(true)}
      <details>
        <summary>{t("More keys")}</summary>
        <div className="fields">{rows(false)}</div>
      </details>
    </div>
  );
}

interface Control {
  id: string;
  field: Field;
  fresh: boolean;
  pending?: string;
  onType: (was: string, now: string) => void;
}

function Row({ doc, field, fresh }: { doc: Document; field: Field; fresh: boolean }) {
  const id = useId();
  const target = { path: doc.path, key: field.name };
  const pending = useDraft((draft) => typingIn(draft.actions, target)?.text);
  const control: Control = { id, field, fresh, pending, onType: (was, now) => write(target, was, now) };
  const help =
    helpFor(field) ?? t("What must be true of the finished work. Start a box with (person) if only a person can tell.");
  let input: ReactNode = <Lines {...control} />;
  if (field.refers_to === "requirement") input = <Serves {...control} doc={doc} />;
  else if (field.values) input = <Choice {...control} />;
  else if (!field.list) input = <Line {...control} />;
  return (
    <div className="key" role="group" aria-labelledby={`${id}name`}>
      <label id={`${id}name`} htmlFor={id}>
        {field.name === "boxes" ? t("Boxes") : <code>{field.name}</code>}
      </label>
      <p className="muted small">
        <Ticked text={help} />
      </p>
      {input}
    </div>
  );
}

function Lines({ id, field, ...rest }: Control) {
  // Other values, such as commands and globs, can hold a comma.
  const tidy = (typed: string) => linesOf(field.name === "labels" ? typed.replace(/[,，、]/g, "\n") : typed).join("\n");
  const typing = useTyping<HTMLTextAreaElement>({ text: field.text, tidy, ...rest });
  const examples: Record<string, string> = { boxes: t("An empty query shows no error"), check: "npm test", watch: "src/**/*.go" };
  const example = examples[field.name];
  return (
    <textarea
      id={id}
      className={field.name === "boxes" ? undefined : "mono"}
      rows={Math.min(linesOf(field.text).length + 1, 12)}
      placeholder={example ? t("One on each line, such as: {example}", { example }) : t("One on each line")}
      {...typing}
    />
  );
}

function Line({ id, field, ...rest }: Control) {
  const { graph } = usePlan();
  const typing = useTyping<HTMLInputElement>({ text: field.text, tidy: (typed) => typed.trim(), ...rest });
  let offered: string[] = [];
  if (field.refers_to === "role") offered = [...new Set([...graph.roles, "person"])];
  if (field.refers_to === "step")
    offered = graph.nodes.flatMap((step) => (step.id.includes(field.text) ? step.id : [])).slice(0, 30);
  return (
    <>
      <input id={id} className="mono" list={field.refers_to && `${id}list`} {...typing} />
      <datalist id={`${id}list`}>
        {offered.map((value) => (
          <option key={value} value={value} />
        ))}
      </datalist>
    </>
  );
}

/** The value of a control that is picked, and not typed. Until the server has caught up, it is what was picked last. */
function usePicked({ field, fresh, pending, onType }: Control) {
  const [picked, setPicked] = useState(pending);
  if (fresh && picked !== undefined) setPicked(undefined);
  const value = picked ?? field.text;
  function pick(now: string) {
    onType(value, now);
    setPicked(now);
  }
  return [value, pick] as const;
}

function Choice(control: Control) {
  const [value, pick] = usePicked(control);
  return (
    <select id={control.id} value={value} onChange={(event) => pick(event.target.value)}>
      {[...new Set(["", ...(control.field.values ?? []), value])].map((option) => (
        <option key={option} value={option}>
          {option || t("not set")}
        </option>
      ))}
    </select>
  );
}

function Serves({ doc, ...control }: Control & { doc: Document }) {
  const { graph } = usePlan();
  const [value, pick] = usePicked(control);
  const own = linesOf(value);
  const inherited = doc.step?.serves.filter((id) => !linesOf(control.field.text).includes(id)) ?? [];
  const unknown = own.filter((id) => !graph.requirements.some((known) => known.id === id)).map((id) => ({ id, text: "" }));
  const toggle = (id: string) => pick((own.includes(id) ? own.filter((other) => other !== id) : [...own, id]).join("\n"));
  return (
    <>
      <Paged items={[...unknown, ...graph.requirements]} size={10}>
        {({ id, text }) => (
          <label key={id} className="served">
            <input
              type="checkbox"
              checked={own.includes(id) || inherited.includes(id)}
              disabled={inherited.includes(id)}
              onChange={() => toggle(id)}
            />
            <code className="id">{id}</code>
            <span>
              {graph.requirements.some((known) => known.id === id && known.must_not) && <b>{t("Must not:")} </b>}
              <Ticked text={text} />
            </span>
          </label>
        )}
      </Paged>
      <AddRequirement step={graph.nodes.find((step) => step.path === doc.path)?.id} />
    </>
  );
}
