import { ArrowRight, Repeat, Unlink } from "lucide-react";
import { useState } from "react";
import type { Edge } from "../api/types";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { StepLink } from "../parts/StepLink";
import { Tabs } from "../parts/Tabs";
import { connecting, disconnecting, edit } from "../state/draft";
import { show } from "../state/place";
import { edgeKey, usePlan } from "../state/plan";
import { PanelFrame } from "./PanelFrame";

function replace(edge: Edge, next?: Edge) {
  edit(disconnecting(edge), ...(next ? [connecting(next)] : []));
  show({ edge: next ? edgeKey(next) : "" });
}

export function EdgePanel({ edge }: { edge: Edge }) {
  const { graph } = usePlan();
  const mayLoop = !edge.loop && !edge.part && graph.diagnostics.some((d) => d.code === "cycle");
  return (
    <PanelFrame title={edge.loop ? t("Loop") : t("Edge")}>
      <div className="row">
        <StepLink id={edge.from} />
        <ArrowRight />
        <StepLink id={edge.to} />
      </div>
      {edge.change === "removed" ? (
        <div className="row">
          <Button onClick={() => edit(connecting(edge))}>{t("Connect again")}</Button>
        </div>
      ) : (
        <>
          <Settings key={edge.loop} edge={edge} />
          <div className="row">
            {mayLoop && (
              <Button icon={Repeat} onClick={() => replace(edge, { from: edge.from, to: edge.to, loop: 3 })}>
                {t("Make it a loop")}
              </Button>
            )}
            <Button look="danger" icon={Unlink} onClick={() => replace(edge)}>
              {t("Disconnect")}
            </Button>
          </div>
        </>
      )}
    </PanelFrame>
  );
}

function Settings({ edge }: { edge: Edge }) {
  const { steps } = usePlan();
  const [next, setNext] = useState(edge);
  const [fromGate, toGate] = [steps.get(edge.from)?.gate, steps.get(edge.to)?.gate];
  if (!edge.loop && !fromGate && !toGate)
    return <p className="muted">{t("{to} waits until {from} is done.", { from: edge.from, to: edge.to })}</p>;
  const tests: [NonNullable<Edge["is"]> | "", string][] = [
    ["", t("is true")],
    ["falsy", t("is false")],
  ];
  if (!fromGate) tests.push(["nonEmpty", t("is not empty")]);
  return (
    <form
      className="stack card"
      onSubmit={(event) => {
        event.preventDefault();
        replace(edge, next);
      }}
    >
      {edge.loop ? (
        <label className="field">
          {t("Most rounds")}
          <input
            type="number"
            required
            min={1}
            max={1000}
            defaultValue={edge.loop}
            onChange={(event) => setNext({ ...next, loop: event.target.valueAsNumber })}
          />
        </label>
      ) : (
        <>
          {!fromGate && (
            <label className="field">
              {t("Field of the output")}
              <input
                className="mono"
                placeholder="data.ok"
                value={next.field ?? ""}
                onChange={(event) => setNext({ ...next, field: event.target.value.trim() })}
              />
            </label>
          )}
          <div className="field">
            {t("Taken when the value")}
            <Tabs
              label={t("Taken when the value")}
              value={next.is ?? ""}
              options={tests}
              onChange={(is) => setNext({ ...next, is: is || undefined })}
            />
          </div>
        </>
      )}
      <div className="row">
        <Button type="submit" look="primary" disabled={edgeKey(next) === edgeKey(edge) && next.loop === edge.loop}>
          {t("Apply")}
        </Button>
      </div>
    </form>
  );
}
