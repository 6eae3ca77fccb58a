import { useState } from "react";
import { useAction } from "../api/action";
import type { Edit, Step } from "../api/types";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { FailureNotice, Notice } from "../parts/Notice";
import { editAndOpen } from "./editAndOpen";
import { StepName } from "./StepName";

export function RenameDialog({ step: current, onClose }: { step: Step; onClose: () => void }) {
  // Kept as it was shown, so that a title that is saved meanwhile is not written over.
  const [step] = useState(current);
  const [title, setTitle] = useState(step.title);
  const [id, setId] = useState(step.id);
  const { busy, failure, run } = useAction();
  const edits: Edit[] = [];
  if (title.trim() !== step.title) edits.push({ op: "field", path: step.path, key: "title", was: step.title, text: title });
  if (id.trim() !== step.id) edits.push({ op: "rename", step: step.id, value: id.trim() });
  const rename = () => run("rename", () => editAndOpen(id.trim(), edits).then(onClose));
  const footer = (
    <Button type="submit" look="primary" disabled={edits.length === 0 || title.trim() === ""} busy={busy !== ""}>
      {t("Rename")}
    </Button>
  );
  return (
    <Dialog title={t("Rename {step}", { step: step.id })} onClose={onClose} onSubmit={rename} footer={footer}>
      <StepName title={title} id={id} onTitle={setTitle} onId={setId} />
      <p className="muted">{t("Its edges, links, proof and decisions follow a new id.")}</p>
      {current.state === "done" && !step.gate && title.trim() !== step.title && (
        <Notice tone="warning" title={t("A new title changes its text, so it will have to be finished again.")} />
      )}
      <FailureNotice failure={failure} />
    </Dialog>
  );
}
