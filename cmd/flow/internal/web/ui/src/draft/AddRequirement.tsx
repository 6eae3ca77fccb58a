import { Plus } from "lucide-react";
import { useState } from "react";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { edit } from "../state/draft";
import { useUnsent } from "../state/unsent";

/** Adds a requirement to the goal, in the page's draft. The step, if there is one, serves it. */
export function AddRequirement({ step }: { step?: string }) {
  const [open, setOpen] = useState(false);
  return (
    <div className="row">
      <Button icon={Plus} onClick={() => setOpen(true)}>
        {t("Add a requirement")}
      </Button>
      {open && <RequirementDialog step={step} onClose={() => setOpen(false)} />}
    </div>
  );
}

function RequirementDialog({ step, onClose }: { step?: string; onClose: () => void }) {
  const [text, setText] = useUnsent("requirement");
  const [forbids, setForbids] = useState(false);
  function add() {
    edit({ op: "require", text, value: forbids ? "must-not" : undefined, step: forbids ? undefined : step });
    setText("");
    onClose();
  }
  const footer = (
    <Button type="submit" look="primary" disabled={!text.trim()}>
      {t("Add to the draft")}
    </Button>
  );
  return (
    <Dialog title={t("Add a requirement")} onClose={onClose} onSubmit={add} footer={footer}>
      <label className="field">
        {forbids ? t("What must never happen?") : t("What must be true when the job is finished?")}
        <input
          data-autofocus
          placeholder={forbids ? t("Send what visitors type to anyone else.") : t("A visitor can search every post.")}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      </label>
      <label className="row">
        <input type="checkbox" checked={forbids} onChange={(event) => setForbids(event.target.checked)} />
        {t("It forbids something, and so holds for every step")}
      </label>
    </Dialog>
  );
}
