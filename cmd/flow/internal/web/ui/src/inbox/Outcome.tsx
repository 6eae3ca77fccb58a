import { ArrowRight, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../api/action";
import type { Review } from "../api/types";
import { t } from "../i18n";
import { sayTitle } from "../i18n/engine";
import { Button } from "../parts/Button";
import { FailureNotice } from "../parts/Notice";
import { decide } from "../review/decide";
import { go } from "../state/place";

/** Says what became of the item that is open, and leads to the next one that waits. */
export function Outcome({ text, next, children }: { text: string; next?: string; children?: ReactNode }) {
  return (
    <footer className="decisions">
      <div className="row wrap">
        <strong className="grow" role="status">
          {text}
        </strong>
        {children}
        {next ? (
          <Button look="primary" icon={ArrowRight} onClick={() => go({ item: next })}>
            {t("Next")}
          </Button>
        ) : (
          <span className="muted">{t("Nothing waits for you")}</span>
        )}
      </div>
    </footer>
  );
}

export function DraftOutcome({ review, next }: { review: Review; next?: string }) {
  const { busy, failure, run } = useAction();
  const title = sayTitle(review);
  if (review.state === "committed") return <Outcome text={t("Committed: {title}", { title })} next={next} />;
  return (
    <Outcome text={t("Discarded: {title}", { title })} next={next}>
      <FailureNotice failure={failure} />
      <Button icon={Undo2} busy={busy !== ""} onClick={() => run("undo", () => decide(review, "discard", { undo: true }))}>
        {t("Bring it back")}
      </Button>
    </Outcome>
  );
}
