import { Handle, type NodeProps, Position } from "@xyflow/react";
import { SquareCheck } from "lucide-react";
import type { Gate, Step } from "../api/types";
import { t } from "../i18n";
import { say } from "../i18n/engine";
import { Ticked } from "../parts/Notice";
import { GradeMark, StateIcon } from "../parts/State";
import type { FlowNode } from "./elements";
import { GateSymbol } from "./GateSymbol";

export function StepNode({ data, isConnectable }: NodeProps<FlowNode>) {
  const { step, beyond } = data.placed;
  const connectable = isConnectable && step.change !== "removed";
  const tone = step.value === false ? "false" : step.state;
  return (
    <div
      className={step.gate ? "node gate" : "node"}
      data-tone={tone}
      data-change={step.change}
      data-broken={step.errors && true}
      title={step.reason ? say(step.reason) : step.title}
    >
      <Handle type="target" position={Position.Top} isConnectable={connectable} isConnectableStart={false} />
      {step.gate ? <GateFace step={step} gate={step.gate} /> : <StepFace step={step} />}
      {step.change && (
        <span className="node-tag" data-tone={step.change}>
          {t(step.change)}
        </span>
      )}
      {beyond > 0 && (
        <span
          className="node-beyond"
          title={t("{n} more neighbour; double-click to go there|{n} more neighbours; double-click to go there", { n: beyond })}
        >
          +{beyond}
        </span>
      )}
      {step.errors && (
        <span className="node-error" title={step.errors.map((error) => say(error)).join("\n")}>
          {say(step.errors[0] ?? "")}
        </span>
      )}
      <Handle type="source" position={Position.Bottom} isConnectable={connectable} />
    </div>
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
