import { Panel, useReactFlow } from "@xyflow/react";
import { Maximize, Minus, Network, Plus } from "lucide-react";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { useKeys } from "../parts/useKeys";

export function ZoomControls({ onFit, onSteer, onTidy }: { onFit: () => void; onSteer: () => void; onTidy?: () => void }) {
  const flow = useReactFlow();
  const zoom = (by: number) => () => {
    onSteer();
    void flow.zoomTo(flow.getZoom() * by);
  };
  useKeys({ "+": zoom(1.4), "=": zoom(1.4), "-": zoom(1 / 1.4), "0": onFit });
  return (
    <Panel position="bottom-left" className="zoom float">
      {onTidy && <Button repeats icon={Network} label={t("Put moved steps back")} onClick={onTidy} />}
      <Button repeats icon={Plus} label={t("Zoom in")} onClick={zoom(1.4)} />
      <Button repeats icon={Minus} label={t("Zoom out")} onClick={zoom(1 / 1.4)} />
      <Button repeats icon={Maximize} label={t("Fit to the window")} onClick={onFit} />
    </Panel>
  );
}
