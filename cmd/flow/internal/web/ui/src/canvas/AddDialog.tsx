import { Merge, RectangleHorizontal } from "lucide-react";
import { useState } from "react";
import { useAction } from "../api/action";
import { type Edit, type Gate, gates } from "../api/types";
import { editAndOpen } from "../draft/editAndOpen";
import { StepName } from "../draft/StepName";
import { type Message, t } from "../i18n";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { FailureNotice } from "../parts/Notice";
import { connecting } from "../state/draft";
import { usePlace } from "../state/place";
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

const meanings: Record<Gate | "merge", Message> = {
  if: "A branch: the steps behind it run if the output that it reads is true, or if it is false.",
  and: "It is true if all that it reads are true.",
  or: "It is true if any that it reads is true.",
  not: "It is true if what it reads is false.",
  nand: "It is true unless all that it reads are true.",
  nor: "It is true if none that it reads is true.",
  xor: "It is true if an odd number of those that it reads are true.",
  xnor: "It is true if an even number of those that it reads are true.",
  merge: "A merge joins branches: it runs after whichever of them is taken.",
};

export function AddDialog({ onClose }: { onClose: () => void }) {
  const file = usePlace((place) => place.file);
  const selected = usePlan().graph.nodes.find((step) => step.path === file && step.change !== "removed");
  const [title, setTitle] = useState("");
  const [typedId, setId] = useState<string>();
  const [kind, setKind] = useState<Gate | "step" | "merge">("step");
  const [tie, setTie] = useState<"need" | "part" | "none">("need");
  const { busy, failure, run } = useAction();
  const id = typedId ?? idFor(title);
  const canBePart = kind === "step" && !selected?.gate;
  function submit() {
    const edits: Edit[] = [{ op: "add", step: id, title }];
    if (kind !== "step") edits.push({ op: "set", step: id, key: kind === "merge" ? "kind" : "gate", value: kind });
    if (selected && tie === "need") edits.push(connecting({ from: selected.id, to: id }));
    if (selected && tie === "part" && canBePart) edits.push(connecting({ from: id, to: selected.id, part: true }));
    run("add", () => editAndOpen(id, edits).then(onClose));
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
      <StepName title={title} id={id} onTitle={setTitle} onId={setId} />
      <div className="kinds" role="radiogroup" aria-label={t("Kind")}>
        {(["step", ...gates, "merge"] as const).map((option) => (
          <label key={option}>
            <input type="radio" name="kind" checked={option === kind} onChange={() => setKind(option)} />
            {option === "step" ? <RectangleHorizontal /> : option === "merge" ? <Merge /> : <GateSymbol gate={option} />}
            {option === "step" ? t("Step") : option === "merge" ? t("Merge") : option.toUpperCase()}
          </label>
        ))}
      </div>
      {kind !== "step" && <p className="muted">{t(meanings[kind])}</p>}
      {selected && (
        <label className="row">
          <input type="checkbox" checked={tie === "need"} onChange={(event) => setTie(event.target.checked ? "need" : "none")} />
          {t("It needs {step}", { step: selected.id })}
        </label>
      )}
      {selected && canBePart && (
        <label className="row">
          <input type="checkbox" checked={tie === "part"} onChange={(event) => setTie(event.target.checked ? "part" : "none")} />
          {t("It is a part of {step}", { step: selected.id })}
        </label>
      )}
      <FailureNotice failure={failure} />
    </Dialog>
  );
}
