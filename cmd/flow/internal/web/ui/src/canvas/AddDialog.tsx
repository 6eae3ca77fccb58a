import { RectangleHorizontal } from "lucide-react";
import { useState } from "react";
import { useAction } from "../api/action";
import { call, Refusal } from "../api/client";
import { type Edit, type Gate, gates, type Graph } from "../api/types";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { FailureNotice } from "../parts/Notice";
import { connecting, edit, useDraft } from "../state/draft";
import { show, usePlace } from "../state/place";
import { usePlan } from "../state/plan";
import { GateSymbol } from "./GateSymbol";

const idFor = (title: string) =>
  (
    title
      .normalize("NFC")
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
  )
    .slice(0, 5)
    .join("-");

// The edits are tried first, so that a bad id is refused while it can still be retyped.
async function add(id: string, edits: Edit[]) {
  const before = useDraft.getState().actions.flat();
  const graph = await call<Graph>("graph", { edits: [...before, ...edits] });
  const failure = graph.failed[before.length];
  if (failure) throw new Refusal(failure);
  edit(...edits);
  show({ file: graph.nodes.find((step) => step.id === id)?.path ?? "" });
}

export function AddDialog({ onClose }: { onClose: () => void }) {
  const file = usePlace((place) => place.file);
  const selected = usePlan().graph.nodes.find((step) => step.path === file && step.change !== "removed");
  const [title, setTitle] = useState("");
  const [typedId, setId] = useState<string>();
  const [gate, setGate] = useState<Gate>();
  const [after, setAfter] = useState(true);
  const { busy, failure, run } = useAction();
  const id = typedId ?? idFor(title);
  function submit() {
    const edits: Edit[] = [{ op: "add", step: id, title }];
    if (gate) edits.push({ op: "set", step: id, key: "gate", value: gate });
    if (selected && after) edits.push(connecting({ from: selected.id, to: id }));
    run("add", () => add(id, edits).then(onClose));
  }
  return (
    <Dialog
      title={t("Add a step")}
      onClose={onClose}
      onSubmit={submit}
      footer={
        <Button type="submit" look="primary" busy={busy !== ""}>
          {t("Add to the draft")}
        </Button>
      }
    >
      <label className="field">
        {t("Title")}
        <input data-autofocus value={title} onChange={(event) => setTitle(event.target.value)} />
      </label>
      <label className="field">
        {t("Id, which is its folder's name")}
        <input required className="mono" value={id} onChange={(event) => setId(event.target.value)} />
      </label>
      <div className="kinds" role="radiogroup" aria-label={t("Kind")}>
        {[undefined, ...gates].map((kind) => (
          <label key={kind ?? "step"}>
            <input type="radio" name="kind" checked={kind === gate} onChange={() => setGate(kind)} />
            {kind ? <GateSymbol gate={kind} /> : <RectangleHorizontal />}
            {kind?.toUpperCase() ?? t("Step")}
          </label>
        ))}
      </div>
      {selected && (
        <label className="row">
          <input type="checkbox" checked={after} onChange={(event) => setAfter(event.target.checked)} />
          {t("It needs {step}", { step: selected.id })}
        </label>
      )}
      <FailureNotice failure={failure} />
    </Dialog>
  );
}
