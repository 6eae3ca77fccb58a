import { Target } from "lucide-react";
import type { Requirement } from "../api/types";
import { AddRequirement } from "../draft/AddRequirement";
import { t } from "../i18n";
import { Empty } from "../parts/Empty";
import { Meter } from "../parts/Meter";
import { Ticked } from "../parts/Notice";
import { Paged } from "../parts/Paged";
import { RequirementBadge, RequirementLink } from "../parts/RequirementLink";
import { GradeMark } from "../parts/State";
import { StepLink } from "../parts/StepLink";
import { usePlan } from "../state/plan";

export function CoverageView() {
  const { requirements } = usePlan().graph;
  if (requirements.length === 0) {
    return (
      <Empty icon={Target} title={t("No requirements yet")} text={t("Say what must be true, and then which steps serve it.")}>
        <AddRequirement />
      </Empty>
    );
  }
  const wanted = requirements.filter((requirement) => requirement.state !== "must-not");
  const met = wanted.filter((requirement) => requirement.state === "met").length;
  return (
    <div className="page stack">
      <header className="page-head">
        <h2>{t("{met} of {n} requirement met|{met} of {n} requirements met", { met, n: wanted.length })}</h2>
        <Meter value={met} of={wanted.length} tone="done" />
      </header>
      <div className="card rows">
        <Paged items={requirements} size={60}>
          {(requirement) => <Row key={requirement.id} requirement={requirement} />}
        </Paged>
      </div>
      <AddRequirement />
    </div>
  );
}

function Row({ requirement }: { requirement: Requirement }) {
  const { id, text, state, steps, done, evidence, verdict, reason } = requirement;
  return (
    <section className="requirement" aria-label={id}>
      <RequirementLink id={id} />
      <div className="requirement-text">
        <p>
          <Ticked text={text} />
        </p>
        {verdict && (
          <p className="verbatim">
            <span className="badge" data-tone={verdict === "accepted" ? "done" : "error"}>
              {t(verdict)}
            </span>{" "}
            {reason}
          </p>
        )}
        {steps?.length ? (
          <div className="row wrap">
            <Paged items={steps} size={8}>
              {(step) => <StepLink key={step} id={step} />}
            </Paged>
          </div>
        ) : (
          <p className="muted small">
            {state === "must-not" ? t("Every brief and every review carries this.") : t("No step serves this.")}
          </p>
        )}
      </div>
      <span className="row muted small">
        {steps?.length ? (
          <>
            <Meter value={done} of={steps.length} tone="done" />
            {done}/{steps.length}
            {evidence && <GradeMark grade={evidence} />}
          </>
        ) : null}
      </span>
      <RequirementBadge requirement={requirement} />
    </section>
  );
}
