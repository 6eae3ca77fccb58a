import type { ReactNode } from "react";
import { useAction } from "../api/action";
import { t } from "../i18n";
import { toast } from "../shell/Toasts";
import { useUnsent } from "../state/unsent";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { FailureNotice } from "./Notice";

interface Props {
  title: string;
  /** What the text is kept under until it is sent. */
  about: string;
  label: string;
  action: string;
  optional?: boolean;
  held?: boolean;
  consent?: ReactNode;
  send: (text: string) => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

/** Asks for a person's words, and records them. */
export function TextDialog({ title, about, label, action, optional, held, consent, send, onClose, children }: Props) {
  const [text, setText, sent] = useUnsent(about);
  const { busy, failure, run } = useAction();
  const submit = () =>
    run("send", async () => {
      await send(text);
      toast(t("Recorded"));
      if (sent()) onClose();
    });
  const footer = (
    <Button type="submit" look="primary" disabled={held} busy={busy !== ""}>
      {action}
    </Button>
  );
  return (
    <Dialog title={title} onClose={onClose} onSubmit={submit} footer={footer}>
      {children}
      <label className="field">
        {label}
        <textarea data-autofocus required={!optional} rows={4} value={text} onChange={(event) => setText(event.target.value)} />
      </label>
      {consent}
      <FailureNotice failure={failure} />
    </Dialog>
  );
}
