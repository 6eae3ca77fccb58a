import { useQuery } from "../api/query";
import type { Inbox } from "../api/types";
import { t } from "../i18n";
import { AnswerForm } from "../inbox/Question";
import { EntryText } from "../parts/Said";
import { Section } from "../parts/Section";
import { toast } from "../shell/Toasts";

/** The open questions that hold a step up, to be answered in place. */
export function StepQuestions({ id: step }: { id: string }) {
  const { data: inbox } = useQuery<Inbox>("inbox", { unhurried: true });
  return inbox?.questions
    .filter((question) => question.step === step)
    .map(({ id, author, text }) => (
      <Section key={id} title={t("{name} asks", { name: author })}>
        <p className="verbatim">
          <EntryText entry={{ author, text }} />
        </p>
        <AnswerForm compact id={id} onAnswered={() => toast(t("Answered"))} />
      </Section>
    ));
}
