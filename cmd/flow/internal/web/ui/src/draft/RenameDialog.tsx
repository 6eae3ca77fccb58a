import { useState } from "react";
import { useAction } from "../api/action";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { FailureNotice } from "../parts/Notice";
import { editAndOpen } from "./editAndOpen";

export function RenameDialog({ step, onClose }: { step: string; onClose: () => void }) {
  const [id, setId] = useState(step);
  const { busy, failure, run } = useAction();
  const rename = () => run("rename", () => editAndOpen(id.trim(), [{ op: "rename", step, value: id.trim() }]).then(onClose));
  const footer = (
    <Button type="submit" look="primary" disabled={id.trim() === step} busy={busy !== ""}>
      {t("Rename")}
    </Button>
  );
  return (
    <Dialog title={t("Rename {step}", { step })} onClose={onClose} onSubmit={rename} footer={footer}>
      <label className="field">
        {t("Id, which is its folder's name")}
        <input data-autofocus required className="mono" value={id} onChange={(event) => setId(event.target.value)} />
      </label>
      <p className="muted">{t("Its edges, links, proof and decisions follow it. To change its title, edit its text.")}</p>
      <FailureNotice failure={failure} />
    </Dialog>
  );
}
