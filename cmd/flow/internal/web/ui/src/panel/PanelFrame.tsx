import { X } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { Ticked } from "../parts/Notice";
import { useKeys } from "../parts/useKeys";
import { show } from "../state/place";

export function PanelFrame({
  title,
  actions,
  head,
  children,
}: {
  title: string;
  actions?: ReactNode;
  head?: ReactNode;
  children: ReactNode;
}) {
  useKeys({ Escape: () => show({}) });
  return (
    <aside className="panel" aria-label={title}>
      <header>
        <div className="row">
          <h2 className="grow">
            <Ticked text={title} />
          </h2>
          {actions}
          <Button icon={X} label={t("Close")} onClick={() => show({})} />
        </div>
        {head}
      </header>
      <div className="panel-body stack">{children}</div>
    </aside>
  );
}
