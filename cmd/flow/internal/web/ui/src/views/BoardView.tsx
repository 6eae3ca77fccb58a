import type { State, Step } from "../api/types";
import { StepFace } from "../canvas/StepNode";
import { t } from "../i18n";
import { say, sayDetail } from "../i18n/engine";
import { Ticked } from "../parts/Notice";
import { Paged } from "../parts/Paged";
import { StateBadge, StateIcon } from "../parts/State";
import { show, usePlace } from "../state/place";
import { usePlan } from "../state/plan";

const lanes = ["waiting", "ready", "doing", "blocked", "done"] as const;

const laneOf = (state: State) => (state === "outdated" ? "ready" : state === "skipped" || state === "dropped" ? "done" : state);

/** Read-only: a state follows from the files and the checks, so a card cannot be dragged into one. */
export function BoardView() {
  const work = usePlan().graph.nodes.filter((step) => !step.gate && step.change !== "removed");
  const byLane = Map.groupBy(work, (step) => laneOf(step.state));
  return (
    <div className="board">
      {lanes.map((lane) => {
        const steps = byLane.get(lane) ?? [];
        return (
          <section key={lane} className="lane" aria-label={t(lane)}>
            <h2>
              <StateIcon state={lane} />
              <span className="capital">{t(lane)}</span>
              <span className="muted">{steps.length.toLocaleString()}</span>
            </h2>
            <div className="lane-cards">
              <Paged items={steps} size={40}>
                {(step) => <Card key={step.id} step={step} />}
              </Paged>
            </div>
          </section>
        );
      })}
    </div>
  );
}

function Card({ step }: { step: Step }) {
  const selected = usePlace((place) => place.file === step.path);
  const remark = step.errors?.[0] ? say(step.errors[0]) : sayDetail(step.reason ?? "");
  return (
    <button type="button" className="card board-card" aria-current={selected} onClick={() => show({ file: step.path })}>
      <StepFace step={step} />
      {laneOf(step.state) !== step.state && <StateBadge state={step.state} />}
      {remark && (
        <span className="remark">
          <Ticked text={remark} />
        </span>
      )}
    </button>
  );
}
