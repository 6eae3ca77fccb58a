import { Sparkles } from "lucide-react";
import { useState } from "react";
import { useAction } from "../api/action";
import { call } from "../api/client";
import type { Draft, Review } from "../api/types";
import { t } from "../i18n";
import { firstLine } from "../i18n/format";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { FailureNotice, Notice, Ticked } from "../parts/Notice";
import { graveness, useConsent } from "../review/Consent";
import { decide } from "../review/decide";
import { Diff } from "../review/Diff";
import { Findings } from "../review/Findings";
import { toast } from "../shell/Toasts";
import { usePlan } from "../state/plan";
import { useUnsent } from "../state/unsent";

/** Asks a role to rewrite a file. What it writes is a draft, which waits in the inbox if this is closed first. */
export function ImproveDialog({ path, onClose }: { path: string; onClose: () => void }) {
  const { roles, review: edited } = usePlan().graph;
  const [role, setRole] = useState(roles[0] ?? "");
  const [wish, setWish, sent] = useUnsent(`improve ${path}`);
  const [review, setReview] = useState<Review>();
  const { busy, failure, run } = useAction();
  if (review) return <Suggestion review={review} onClose={onClose} />;

  const ask = () =>
    run("ask", async () => {
      const { draft } = await call<Draft>("improve", { path, role, text: wish });
      setReview(await call<Review>(`drafts/${draft}`));
      sent();
    });
  const footer = (
    <Button type="submit" look="primary" icon={Sparkles} busy={busy !== ""}>
      {t(busy ? "{name} is writing…" : "Ask {name}", { name: role })}
    </Button>
  );
  return (
    <Dialog title={t("Improve {file}", { file: path })} onClose={onClose} onSubmit={ask} footer={roles.length > 0 && footer}>
      {roles.length === 0 ? (
        <p>
          <Ticked text={t("The plan has no role to ask. Add one with `flow setup AGENT`.")} />
        </p>
      ) : (
        <label className="field">
          {t("What should be better? (optional)")}
          <textarea data-autofocus rows={3} value={wish} onChange={(event) => setWish(event.target.value)} />
        </label>
      )}
      {roles.length > 1 && (
        <label className="field">
          {t("Role")}
          <select value={role} onChange={(event) => setRole(event.target.value)}>
            {roles.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </label>
      )}
      {edited?.files.includes(path) && (
        <Notice tone="info" title={t("The role reads the saved file, without the edits in your draft.")} />
      )}
      <FailureNotice failure={failure} />
    </Dialog>
  );
}

function Suggestion({ review, onClose }: { review: Review; onClose: () => void }) {
  const { busy, failure, run } = useAction();
  const consent = useConsent(graveness(review), review.digest);
  const accept = () =>
    run("accept", () =>
      decide(review, "approve", { commit: true })
        .then(() => toast(t("Committed: {title}", { title: firstLine(review.message) })))
        .then(onClose),
    );
  const footer = (
    <>
      {consent.box}
      <Button busy={busy === "reject"} onClick={() => run("reject", () => decide(review, "discard").then(onClose))}>
        {t("Reject")}
      </Button>
      <Button look="primary" busy={busy === "accept"} disabled={review.diagnostics.length > 0 || !consent.given} onClick={accept}>
        {t("Accept and commit")}
      </Button>
    </>
  );
  return (
    <Dialog wide title={t("{name} suggests", { name: review.author })} onClose={onClose} footer={footer}>
      <p className="verbatim">{review.message}</p>
      <FailureNotice failure={failure} />
      <Findings review={review} />
      <Diff text={review.diff} />
    </Dialog>
  );
}
