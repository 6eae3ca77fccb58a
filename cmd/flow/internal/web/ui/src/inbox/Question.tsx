import { useAction } from "../api/action";
import { call } from "../api/client";
import type { Entry } from "../api/types";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { Byline } from "../parts/Byline";
import { FailureNotice } from "../parts/Notice";
import { EntryText } from "../parts/Said";
import { StepLink } from "../parts/StepLink";
import { useUnsent } from "../state/unsent";

export function Question({
  question: { id, author, agent, time, step, text },
  onAnswered,
}: {
  question: Entry;
  onAnswered: () => void;
}) {
  return (
    <div className="detail-body stack">
      <header className="detail-head">
        <h2>{t("{name} asks", { name: author })}</h2>
        <div className="row">
          <Byline name={author} agent={agent} time={time} />
          <code className="muted">{id}</code>
        </div>
      </header>
      <p className="card verbatim question">
        <EntryText entry={{ author, text }} />
      </p>
      {step && (
        <div className="row wrap">
          <span className="muted">{t("Blocked until you answer:")}</span>
          <StepLink id={step} />
        </div>
      )}
      <AnswerForm id={id} onAnswered={onAnswered} />
    </div>
  );
}

export function AnswerForm({ id, compact, onAnswered }: { id: string; compact?: boolean; onAnswered: () => void }) {
  const [answer, setAnswer, sent] = useUnsent(id);
  const { busy, failure, run } = useAction();
  const send = () =>
    run("answer", async () => {
      await call("answer", { entry: id, text: answer });
      sent();
      onAnswered();
    });
  return (
    <form
      className={compact ? "answer compact" : "answer"}
      onSubmit={(event) => {
        event.preventDefault();
        send();
      }}
    >
      <textarea
        required
        rows={compact ? 1 : 5}
        aria-label={t("Your answer")}
        placeholder={t("Your answer")}
        value={answer}
        onChange={(event) => setAnswer(event.target.value)}
      />
      <Button type="submit" look="primary" busy={busy !== ""}>
        {t("Answer")}
      </Button>
      <FailureNotice failure={failure} />
    </form>
  );
}
