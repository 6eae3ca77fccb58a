import { Check, X } from "lucide-react";
import { useState } from "react";
import { call } from "../api/client";
import { useQuery } from "../api/query";
import type { Judgement, RequirementStory } from "../api/types";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { Byline } from "../parts/Byline";
import { KeptFiles } from "../parts/KeptFiles";
import { FailureNotice, Ticked } from "../parts/Notice";
import { Paged } from "../parts/Paged";
import { RequirementBadge } from "../parts/RequirementLink";
import { Section } from "../parts/Section";
import { GradeMark } from "../parts/State";
import { StepLink } from "../parts/StepLink";
import { TextDialog } from "../parts/TextDialog";
import { useConsent } from "../review/Consent";
import { ReadAgain, useRead } from "../review/ReadAgain";
import { usePlan } from "../state/plan";
import { PanelFrame } from "./PanelFrame";

/** A requirement's whole story: the user's words, its steps, and the verdict on it. */
export function RequirementPanel({ id }: { id: string }) {
  const requirement = usePlan().graph.requirements.find((other) => other.id === id);
  const { data: story, error } = useQuery<RequirementStory>(`requirement?id=${encodeURIComponent(id)}`);
  const [giving, setGiving] = useState<"approve" | "reject">();
  const trace = story?.trace ?? [];
  const [words, steps] = [trace.filter(({ kind }) => kind === "words"), trace.filter(({ kind }) => kind === "step")];
  const verdict = trace.find((link) => link.verdict)?.verdict;
  const head = requirement && <RequirementBadge requirement={requirement} />;
  return (
    <PanelFrame title={id} head={head}>
      <FailureNotice failure={error} />
      {story && (
        <>
          <p className="lead">
            <Ticked text={story.text} />
          </p>
          {words.length > 0 && (
            <Section title={t("Your words")}>
              {words.map(({ id, text }) => (
                <blockquote key={id} className="verbatim">
                  {text}
                </blockquote>
              ))}
            </Section>
          )}
          <Section title={t("Its steps")}>
            {steps.length === 0 && <p className="muted">{t("No step serves this.")}</p>}
            <Paged items={steps} size={12}>
              {({ id, evidence }) => (
                <div key={id} className="row spread small">
                  <StepLink id={id} />
                  {evidence && <GradeMark grade={evidence} />}
                </div>
              )}
            </Paged>
          </Section>
          <Section title={t("The verdict")}>
            {verdict ? (
              <Verdict verdict={verdict} files={story.files} />
            ) : (
              <p className="muted">{t("Nobody has judged it as it is now.")}</p>
            )}
            {requirement?.open === 0 && requirement.state !== "unserved" && (
              <div className="row wrap">
                {!verdict?.accepts && (
                  <Button icon={Check} onClick={() => setGiving("approve")}>
                    {t("Accept it")}
                  </Button>
                )}
                {!verdict?.rejects && (
                  <Button icon={X} onClick={() => setGiving("reject")}>
                    {t("Reject it")}
                  </Button>
                )}
              </div>
            )}
          </Section>
          {giving && <JudgeDialog story={story} standing={verdict} action={giving} onClose={() => setGiving(undefined)} />}
        </>
      )}
    </PanelFrame>
  );
}

function Verdict({ verdict: { rejects, author, agent, time, text, source }, files }: { verdict: Judgement; files?: string[] }) {
  return (
    <div className="card verdict">
      <div className="row wrap">
        <span className="badge" data-tone={rejects ? "error" : "done"}>
          {t(rejects ? "rejected" : "accepted")}
        </span>
        <Byline name={author} agent={agent} time={time} />
      </div>
      <p className="verbatim">{text}</p>
      <KeptFiles paths={files} />
      {source && files?.length === 0 && <p className="muted small">{t("Its files are gone, or in another clone.")}</p>}
    </div>
  );
}

function JudgeDialog({
  story: { id, text, digest },
  standing,
  action,
  onClose,
}: {
  story: RequirementStory;
  standing?: Judgement;
  action: "approve" | "reject";
  onClose: () => void;
}) {
  const { unread, markRead } = useRead(digest);
  const accepts = action === "approve";
  const overrules = standing && Boolean(standing.rejects) === accepts;
  const { given, box } = useConsent(overrules ? t("I overrule this verdict") : "", digest);
  return (
    <TextDialog
      title={accepts ? t("Accept {id}", { id }) : t("Reject {id}", { id })}
      about={`${action} ${id}`}
      label={accepts ? t("Why? (optional)") : t("What is wrong?")}
      action={accepts ? t("Accept it") : t("Reject it")}
      optional={accepts}
      held={unread || !given}
      consent={box}
      send={(message) => call(`drafts/${encodeURIComponent(id)}/${action}`, { message, seen: digest })}
      onClose={onClose}
    >
      {unread && <ReadAgain onRead={markRead} />}
      <p>
        <Ticked text={text} />
      </p>
      {standing && <Verdict verdict={standing} />}
    </TextDialog>
  );
}
