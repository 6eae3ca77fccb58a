import { GitMerge, Redo2, Undo2 } from "lucide-react";
import { useEffect, useState } from "react";
import { useQuery } from "../api/query";
import type { Review } from "../api/types";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { useKeys } from "../parts/useKeys";
import { forgetProposed, redo, undo, useDraft } from "../state/draft";
import { usePlace } from "../state/place";
import { CommitDialog } from "./CommitDialog";
import { Offers } from "./Offers";
import { useStanding } from "./standing";

export function DraftBar() {
  const { actions, undone, proposed } = useDraft();
  const hidden = usePlace((place) => place.view === "inbox" || place.view === "history");
  return (
    <>
      {proposed && <Settled key={proposed.id} id={proposed.id} />}
      {!hidden && actions.length + undone.length > 0 && <Bar />}
      <Offers />
    </>
  );
}

function Bar() {
  const { actions, undone } = useDraft();
  const { moved, errors, failed, rebase } = useStanding();
  const [open, setOpen] = useState(false);
  const any = actions.length > 0;
  useKeys({ "mod+z": () => undo(), "mod+shift+z": redo, "mod+y": redo });
  useKeys({ "mod+s": () => setOpen(any) }, { whileTyping: true });
  return (
    <section className="draft-bar float" aria-label={t("Your draft")}>
      <strong role="status">{t("{n} edit|{n} edits", { n: actions.length })}</strong>
      {any && errors > 0 && (
        <span className="badge" data-tone="error">
          {t("{n} error|{n} errors", { n: errors })}
        </span>
      )}
      {moved && (
        <span className="badge" data-tone="warning">
          {t("The plan has moved")}
        </span>
      )}
      {moved && failed.length === 0 && (
        <Button icon={GitMerge} onClick={rebase}>
          {t("Rebase")}
        </Button>
      )}
      <div className="row">
        <Button repeats icon={Undo2} label={t("Undo")} disabled={!any} onClick={() => undo()} />
        <Button repeats icon={Redo2} label={t("Redo")} disabled={undone.length === 0} onClick={redo} />
        {any ? (
          <Button look="primary" onClick={() => setOpen(true)}>
            {t("Review and commit")}
          </Button>
        ) : (
          <Button onClick={() => useDraft.setState({ undone: [] })}>{t("Dismiss")}</Button>
        )}
      </div>
      {open && <CommitDialog onClose={() => setOpen(false)} />}
    </section>
  );
}

// The stored draft can be committed from the inbox or a terminal, and the edits must then not be made a second time.
function Settled({ id }: { id: string }) {
  const state = useQuery<Review>(`drafts/${id}`).data?.state;
  useEffect(() => {
    if (state === "committed") forgetProposed();
    else if (state === "discarded") useDraft.setState({ proposed: null });
  }, [state]);
  return null;
}
