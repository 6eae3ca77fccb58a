import { RotateCcw } from "lucide-react";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { Said } from "../parts/Said";
import { Paged } from "../parts/Paged";
import { Tabs } from "../parts/Tabs";
import { connecting, disconnecting, edit } from "../state/draft";
import { edgeKey, usePlan } from "../state/plan";
import { type Operand, operandKey, useTrial } from "../state/trial";
import { WholeOutput } from "./EdgePanel";
import { PanelFrame } from "./PanelFrame";

export function TryPanel() {
  const { graph, steps } = usePlan();
  const read = graph.edges.filter(
    (edge) => !edge.loop && edge.change !== "removed" && steps.get(edge.to)?.gate && !steps.get(edge.from)?.gate,
  );
  // Supposing a command's whole output false would show a branch that no run can take.
  const whole = read.filter((edge) => steps.get(edge.from)?.command && !edge.field);
  const operands = new Map(
    read
      .filter((edge) => !whole.includes(edge))
      .map(({ from: step, field = "", is }) => [operandKey({ step, field }), { step, field, list: is === "nonEmpty" }]),
  );
  const reset = <Button icon={RotateCcw} label={t("Clear")} onClick={() => useTrial.setState({}, true)} />;
  return (
    <PanelFrame
      title={t("Try outputs")}
      actions={reset}
      head={<p className="muted">{t("Suppose these steps had finished like this. Nothing is run or written.")}</p>}
    >
      {whole.map((edge) => (
        <WholeOutput
          key={edgeKey(edge)}
          step={edge.from}
          onFix={() => edit(disconnecting(edge), connecting({ ...edge, field: "ok" }))}
        />
      ))}
      <Paged items={[...operands]} size={30}>
        {([key, operand]) => <OperandField key={key} operand={operand} list={operand.list} />}
      </Paged>
      {graph.notes.map((note) => (
        <Notice key={note} tone="info" title={<Said text={note} />} />
      ))}
    </PanelFrame>
  );
}

function OperandField({ operand, list }: { operand: Operand; list: boolean }) {
  const key = operandKey(operand);
  const typed = useTrial((trial) => trial[key] ?? "");
  const title = usePlan().steps.get(operand.step)?.title;
  const set = (text: string) => useTrial.setState({ [key]: text });
  const name = [operand.step, operand.field].filter(Boolean).join(".");
  const options: [string, string][] = list
    ? [
        ["[1]", t("not empty")],
        ["[]", t("empty")],
      ]
    : [
        ["true", t("true")],
        ["false", t("false")],
      ];
  return (
    <div className="operand">
      <div className="row">
        <strong className="clip">{title}</strong>
        <code className="clip muted">{name}</code>
      </div>
      <div className="row">
        <Tabs label={name} value={typed} options={options} onChange={(text) => set(text === typed ? "" : text)} />
        <input
          className="mono grow"
          aria-label={t("{name} as JSON", { name })}
          placeholder={t("or any JSON")}
          value={typed}
          onChange={(event) => set(event.target.value)}
        />
      </div>
    </div>
  );
}
