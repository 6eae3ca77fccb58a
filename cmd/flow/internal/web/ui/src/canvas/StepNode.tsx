import { Handle, type NodeProps, Position } from "@xyflow/react";
import { ChevronRight, ChevronUp, SquareCheck } from "lucide-react";
import type { MouseEvent } from "react";
import type { Gate, Step } from "../api/types";
import { t } from "../i18n";
import { say } from "../i18n/engine";
import { Ticked } from "../parts/Notice";
import { GradeMark, StateIcon } from "../parts/State";
import { go } from "../state/place";
import type { Parts } from "./drawing";
import type { FlowNode } from "./elements";
import { GateSymbol } from "./GateSymbol";
import { useFolds } from "./narrowing";

export function StepNode({ data, isConnectable }: NodeProps<FlowNode>) {
  const { step, beyond, parts } = data.placed;
  const connectable = isConnectable && step.change !== "removed";
  const tone = step.value === false ? "false" : step.state;
  return (
    <div
      className={step.gate ? "node gate" : "node"}
      data-tone={tone}
      data-change={step.change}
      data-folded={parts?.folded || undefined}
      data-broken={step.errors && true}
      title={step.errors?.map((error) => say(error)).join("\n") ?? (step.reason ? say(step.reason) : step.title)}
    >
      <Handle type="target" position={Position.Top} isConnectable={connectable} isConnectableStart={false} />
      {step.gate ? <GateFace step={step} gate={step.gate} /> : <StepFace step={step} />}
      {step.change && (
        <span className="node-tag" data-tone={step.change}>
          {t(step.change)}
        </span>
      )}
      {parts && <FoldButton id={step.id} parts={parts} />}
      {beyond > 0 && (
        <span
          className="node-beyond"
          title={t("{n} more neighbour; double-click to go there|{n} more neighbours; double-click to go there", { n: beyond })}
        >
          +{beyond}
        </span>
      )}
      {step.errors && <span className="node-error">{say(step.errors[0] ?? "")}</span>}
      <Handle type="source" position={Position.Bottom} isConnectable={connectable} />
    </div>
  );
}

function FoldButton({ id, parts: { all, settled, folded } }: { id: string; parts: Parts }) {
  function toggle(event: MouseEvent) {
    event.stopPropagation(); // or the step would open too
    useFolds.setState({ [id]: !folded });
    if (!folded) go({ file: "", edge: "" }); // a part that is open stays in sight
  }
  return (
    <button
      type="button"
      className="node-parts nodrag nokey"
      aria-expanded={!folded}
      title={folded ? t("Show its parts") : t("Fold its parts")}
      onClick={toggle}
    >
      {folded ? <ChevronRight /> : <ChevronUp />}
      {t("{settled}/{n} part|{settled}/{n} parts", { settled, n: all })}
    </button>
  );
}

export function StepFace({ step }: { step: Step }) {
  return (
    <>
      <StateIcon state={step.state} />
      <span className="node-text">
        <strong>
          <Ticked text={step.title || step.id} />
        </strong>
        <span className="node-meta">
          <code className="clip grow">{step.id}</code>
          {(step.kind === "merge" || step.kind === "input" || step.kind === "output") && <span>{t(step.kind)}</span>}
          {step.evidence && <GradeMark grade={step.evidence} testsChanged={step.tests_changed} />}
          {step.boxes && !step.evidence && (
            <span className="boxes">
              <SquareCheck />
              {step.ticked ?? 0}/{step.boxes}
            </span>
          )}
        </span>
      </span>
    </>
  );
}

function GateFace({ step, gate }: { step: Step; gate: Gate }) {
  return (
    <>
      <GateSymbol gate={gate} />
      <span className="node-text">
        <span className="node-meta">
          <b>{gate.toUpperCase()}</b>
          {step.value !== undefined && <b className="toned">{step.value ? t("true") : t("false")}</b>}
          {step.state === "skipped" && t("skipped")}
        </span>
        <strong>
          <Ticked text={step.title || step.id} />
        </strong>
      </span>
    </>
  );
}
