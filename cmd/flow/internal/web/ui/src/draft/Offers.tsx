import { useState } from "react";
import type { Edge } from "../api/types";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { Notice } from "../parts/Notice";
import { Bullets } from "../review/Findings";
import { connecting, disconnecting, edit } from "../state/draft";
import { show } from "../state/place";
import { edgeKey, usePlan } from "../state/plan";
import { removeWith, useOffer } from "./rewiring";

const close = () => useOffer.setState({ offer: undefined });

export function Offers() {
  const { offer } = useOffer();
  if (!offer) return null;
  return "loop" in offer ? (
    <LoopOffer edge={offer.loop} need={offer.need} />
  ) : (
    <BridgeOffer id={offer.remove} bridges={offer.bridges} />
  );
}

function LoopOffer({ edge: { from, to }, need }: { edge: Edge; need?: Edge }) {
  const { graph, steps } = usePlan();
  const had = graph.edges.find((edge) => edge.loop && edge.from === from && edge.change !== "removed");
  const [rounds, setRounds] = useState(had?.loop ?? 3);
  if (steps.get(from)?.gate)
    return (
      <Dialog title={t("Make it a loop")} onClose={close}>
        <p>
          {t("{to} comes before {from}, and a gate cannot loop. Put a step behind the gate, and loop from that.", { from, to })}
        </p>
      </Dialog>
    );
  function accept() {
    const loop = { from, to, loop: rounds };
    edit(...(need ? [disconnecting(need)] : []), connecting(loop));
    if (need) show({ edge: edgeKey(loop) });
    close();
  }
  const footer = (
    <Button type="submit" look="primary">
      {had ? t("Replace the loop") : t("Make it a loop")}
    </Button>
  );
  return (
    <Dialog title={t("Make it a loop")} onClose={close} onSubmit={accept} footer={footer}>
      <p>{t("{to} comes before {from}, so it cannot wait for it. With a loop, finishing {from} reopens {to}.", { from, to })}</p>
      {had && (
        <Notice tone="warning" title={t("{from} loops back to {to} now, and a step has only one loop.", { from, to: had.to })} />
      )}
      <label className="field">
        {t("Most rounds")}
        <input
          data-autofocus
          type="number"
          required
          min={1}
          max={1000}
          defaultValue={rounds}
          onChange={(event) => setRounds(event.target.valueAsNumber)}
        />
      </label>
    </Dialog>
  );
}

function BridgeOffer({ id, bridges }: { id: string; bridges: Edge[] }) {
  const removing = (edges: Edge[]) => () => {
    removeWith(id, edges);
    close();
  };
  const footer = (
    <>
      <Button onClick={removing([])}>{t("Only delete")}</Button>
      <Button data-autofocus type="submit" look="primary">
        {t("Delete and reconnect")}
      </Button>
    </>
  );
  return (
    <Dialog title={t("Delete {step}", { step: id })} onClose={close} onSubmit={removing(bridges)} footer={footer}>
      <p>{t("Later steps wait for earlier ones through it. These edges would keep that order:")}</p>
      <Bullets lines={bridges.map(({ from, to }) => `${from} → ${to}`)} />
    </Dialog>
  );
}
