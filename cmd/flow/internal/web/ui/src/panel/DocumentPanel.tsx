import { Focus, PencilLine, Sparkles, Trash2 } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { useQuery } from "../api/query";
import type { Document, Step } from "../api/types";
import { Misfits } from "../draft/Misfits";
import { RenameDialog } from "../draft/RenameDialog";
import { remove } from "../draft/rewiring";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { Diagnostics, FailureNotice, Notice } from "../parts/Notice";
import { Section } from "../parts/Section";
import { StateBadge } from "../parts/State";
import { Tabs } from "../parts/Tabs";
import { useDraft } from "../state/draft";
import { go } from "../state/place";
import { usePlan } from "../state/plan";
import { StepDecisions } from "./DecisionList";
import { Editor } from "./Editor";
import { ImproveDialog } from "./ImproveDialog";
import { Needs } from "./Needs";
import { PanelFrame } from "./PanelFrame";
import { Proof } from "./Proof";
import { Prose } from "./Prose";
import { StepQuestions } from "./StepQuestions";
import { Why } from "./Why";
import { isAboutWork, Work } from "./Work";
import { YourPart } from "./YourPart";

type Tab = "read" | "edit" | "proof" | "work";

export function DocumentPanel({ path, onRenamed }: { path: string; onRenamed: (path: string) => void }) {
  const { graph } = usePlan();
  const actions = useDraft((draft) => draft.actions);
  const { data: doc, error, fresh } = useQuery<Document>("document", { body: { path, edits: actions.flat() } });
  const step = graph.nodes.find((other) => other.path === path);
  const [tab, setTab] = useState<Tab>(isAboutWork(step) ? "work" : "read");
  const [improving, setImproving] = useState(false);
  const follow = useEffectEvent(onRenamed);
  useEffect(() => {
    if (fresh && doc && doc.path !== path) follow(doc.path);
  }, [fresh, doc, path]);
  const removed = step?.change === "removed";
  const tabs: [Tab, string][] = [
    ["read", t("Read")],
    ["edit", t("Edit")],
  ];
  if (step && !step.gate) tabs.push(["proof", t("Proof")], ["work", t("Work")]);
  const problems = <Diagnostics list={graph.diagnostics.filter((d) => d.file === path)} />;

  const head = (
    <>
      {step && (
        <div className="row">
          <StateBadge state={step.state} />
          <code className="clip muted">{path}</code>
        </div>
      )}
      {!removed && (
        <div className="row spread wrap">
          <Tabs label={t("Show")} value={tab} options={tabs} onChange={setTab} />
          <Button icon={Sparkles} label={t("Improve this")} onClick={() => setImproving(true)} />
        </div>
      )}
    </>
  );
  return (
    <PanelFrame title={step ? step.title || step.id : path} actions={step && !removed && <StepActions step={step} />} head={head}>
      {removed ? (
        <Notice tone="info" title={t("Your draft removes this step.")} />
      ) : (
        error?.code !== "offline" && <FailureNotice failure={error} />
      )}
      {tab !== "edit" && <Misfits path={path} />}
      {doc && !removed && tab === "read" && (
        <>
          {step?.held && <Notice tone="info" title={t("Drawn as it was before its file broke.")} />}
          {problems}
          {doc.step && <Why facts={doc.step} />}
          {step?.state === "blocked" && <StepQuestions id={step.id} />}
          <Prose html={doc.html} path={path} titled={step !== undefined} />
          {doc.step?.persons_part && (
            <Section title={t("Your part")}>
              <YourPart part={doc.step.persons_part} />
            </Section>
          )}
          {step && <Needs step={step} serves={doc.step?.serves ?? []} />}
          {step && <StepDecisions id={step.id} />}
        </>
      )}
      {doc && !removed && tab === "edit" && (
        <Editor doc={doc} fresh={fresh}>
          <Misfits path={path} />
          {problems}
        </Editor>
      )}
      {doc?.step && !removed && tab === "proof" && <Proof facts={doc.step} />}
      {step && !removed && tab === "work" && <Work step={step} />}
      {improving && <ImproveDialog path={path} onClose={() => setImproving(false)} />}
    </PanelFrame>
  );
}

function StepActions({ step }: { step: Step }) {
  const plan = usePlan();
  const [renaming, setRenaming] = useState(false);
  return (
    <>
      <Button icon={Focus} label={t("Focus on this step")} onClick={() => go({ view: "canvas", focus: step.id })} />
      <Button icon={PencilLine} label={t("Rename this step")} onClick={() => setRenaming(true)} />
      <Button icon={Trash2} label={t("Delete this step")} onClick={() => remove(plan, step.id)} />
      {renaming && <RenameDialog step={step} onClose={() => setRenaming(false)} />}
    </>
  );
}
