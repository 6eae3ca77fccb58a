import { Plus, SlidersHorizontal, X } from "lucide-react";
import type { Edge, Step } from "../api/types";
import { edgeLabel } from "../canvas/drawing";
import { link } from "../draft/rewiring";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { Ticked } from "../parts/Notice";
import { Paged } from "../parts/Paged";
import { Section } from "../parts/Section";
import { StepLink } from "../parts/StepLink";
import { StepPicker } from "../parts/StepPicker";
import { disconnecting, edit } from "../state/draft";
import { show } from "../state/place";
import { edgeKey, usePlan } from "../state/plan";

/** A step's edges as lists: all that dragging does, for the keyboard. */
export function Needs({ step, serves }: { step: Step; serves: string[] }) {
  const plan = usePlan();
  const { graph } = plan;
  const edges = graph.edges.filter((edge) => edge.change !== "removed" && (edge.to === step.id || edge.from === step.id));
  const needs = edges.filter((edge) => edge.to === step.id && !edge.loop);
  const onward = edges.filter((edge) => edge.from === step.id);
  const served = graph.requirements.filter((requirement) => serves.includes(requirement.id));
  return (
    <>
      <Section title={t("Needs")}>
        <Paged items={needs} size={12}>
          {(edge) => <EdgeRow key={edgeKey(edge)} edge={edge} other={edge.from} />}
        </Paged>
        <StepPicker
          icon={Plus}
          label={t("Add a need")}
          except={[step.id]}
          onPick={(from) => link(plan, { from: from.id, to: step.id })}
        />
      </Section>
      {onward.length > 0 && (
        <Section title={t("Leads to")}>
          <Paged items={onward} size={12}>
            {(edge) => <EdgeRow key={edgeKey(edge)} edge={edge} other={edge.to} />}
          </Paged>
        </Section>
      )}
      {served.length > 0 && (
        <Section title={t("Serves")}>
          {served.map(({ id, text }) => (
            <p key={id} className="served">
              <code className="id">{id}</code>
              <span>
                <Ticked text={text} />
              </span>
            </p>
          ))}
        </Section>
      )}
    </>
  );
}

function EdgeRow({ edge, other }: { edge: Edge; other: string }) {
  const { steps } = usePlan();
  return (
    <div className="row">
      <StepLink id={other} />
      <span className="clip grow muted small">{edgeLabel(edge, steps.get(edge.from), steps.get(edge.to))}</span>
      <Button
        icon={SlidersHorizontal}
        label={t("Open the edge with {step}", { step: other })}
        onClick={() => show({ edge: edgeKey(edge) })}
      />
      <Button icon={X} label={t("Disconnect {step}", { step: other })} onClick={() => edit(disconnecting(edge))} />
    </div>
  );
}
