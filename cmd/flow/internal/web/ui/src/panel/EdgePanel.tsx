import { ArrowRight, Repeat, Unlink } from "lucide-react";
import { useRef, useState } from "react";
import type { Edge, Edit } from "../api/types";
import { leadsBack, useOffer } from "../draft/rewiring";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { StepLink } from "../parts/StepLink";
import { Tabs } from "../parts/Tabs";
import { connecting, disconnecting, edit, useDraft } from "../state/draft";
import { show } from "../state/place";
import { edgeKey, endsOf, usePlan } from "../state/plan";
import { PanelFrame } from "./PanelFrame";
import { useTyping } from "./useTyping";

/** The edge with this key. Its settings go into the draft as they are changed, and each change gives it another key. */
export function EdgePanel({ wanted }: { wanted: string }) {
  const { graph, fresh } = usePlan();
  const [changed, setChanged] = useState<Edge>();
  if (fresh && changed) setChanged(undefined);
  const last = useRef<Edit[]>(undefined);
  // After an undo, the key is that of a setting which the edge no longer has.
  const edge =
    changed ??
    graph.edges.find((other) => edgeKey(other) === wanted) ??
    graph.edges.find((other) => other.change !== "removed" && endsOf(edgeKey(other)) === endsOf(wanted));
  if (!edge) return null;

  // Changes in a row are one action, or Undo would go letter by letter.
  const change = (next: Edge) => {
    const { actions } = useDraft.getState();
    const spell = actions.at(-1) === last.current ? last.current : undefined;
    last.current = [...(spell?.slice(0, -1) ?? (edge.loop ? [] : [disconnecting(edge)])), connecting(next)];
    useDraft.setState({ actions: [...(spell ? actions.slice(0, -1) : actions), last.current], undone: [] });
    setChanged(next);
    show({ edge: edgeKey(next) });
  };
  const disconnect = () => {
    edit(disconnecting(edge));
    show({});
  };
  return (
    <PanelFrame title={edge.loop ? t("Loop") : t("Edge")}>
      <div className="row wrap">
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
          {edge.loop ? <Rounds edge={edge} onChange={change} /> : <Settings edge={edge} onChange={change} />}
          <div className="row">
            {!edge.loop && !edge.part && leadsBack(graph, edge) && (
              <Button icon={Repeat} onClick={() => useOffer.setState({ offer: { loop: edge, need: edge } })}>
                {t("Make it a loop")}
              </Button>
            )}
            <Button look="danger" icon={Unlink} onClick={disconnect}>
              {t("Disconnect")}
            </Button>
          </div>
        </>
      )}
    </PanelFrame>
  );
}

interface Props {
  edge: Edge;
  onChange: (next: Edge) => void;
}

function Rounds({ edge, onChange }: Props) {
  const typing = useTyping<HTMLInputElement>({
    text: String(edge.loop),
    fresh: usePlan().fresh,
    tidy: (typed) => String(Math.min(Math.max(Math.round(Number(typed)), 0), 1000) || edge.loop),
    onType: (_, now) => onChange({ ...edge, loop: Number(now) }),
  });
  return (
    <label className="field">
      {t("Most rounds")}
      <input type="number" required min={1} max={1000} {...typing} />
    </label>
  );
}

function Settings({ edge, onChange }: Props) {
  const { steps } = usePlan();
  const from = steps.get(edge.from);
  if (!from?.gate && !steps.get(edge.to)?.gate)
    return <p className="muted">{t("{to} waits until {from} is done.", { from: edge.from, to: edge.to })}</p>;
  const tests: [NonNullable<Edge["is"]> | "", string][] = [
    ["", t("is true")],
    ["falsy", t("is false")],
  ];
  if (!from?.gate) tests.push(["nonEmpty", t("is not empty")]);
  // The engine too reads "ok" of a command, when no field is named.
  const change = (next: Edge) => onChange(from?.command && !next.field ? { ...next, field: "ok" } : next);
  return (
    <>
      {from?.command && !edge.field && <WholeOutput step={edge.from} onFix={() => change(edge)} />}
      {!from?.gate && <OutputField edge={edge} blank={from?.command && edge.field ? "ok" : ""} onChange={change} />}
      <div className="field">
        {t("Taken when the value")}
        <Tabs
          label={t("Taken when the value")}
          value={edge.is ?? ""}
          options={tests}
          onChange={(is) => change({ ...edge, is: is || undefined })}
        />
      </div>
    </>
  );
}

function OutputField({ edge, blank, onChange }: Props & { blank: string }) {
  const typing = useTyping<HTMLInputElement>({
    text: edge.field ?? "",
    fresh: usePlan().fresh,
    tidy: (typed) => typed.trim() || blank,
    onType: (_, field) => onChange({ ...edge, field }),
  });
  return (
    <label className="field">
      {t("Field of the output")}
      <input className="mono" placeholder={blank || "data.ok"} {...typing} />
    </label>
  );
}

export function WholeOutput({ step, onFix }: { step: string; onFix: () => void }) {
  return (
    <Notice tone="warning" title={t("The whole output of {step} is true even if its command fails.", { step })}>
      <div className="row">
        <Button onClick={onFix}>{t("Read whether it passed")}</Button>
      </div>
    </Notice>
  );
}
