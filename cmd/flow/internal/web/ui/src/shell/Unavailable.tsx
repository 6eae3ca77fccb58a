import { KeyRound, Unplug } from "lucide-react";
import { planId } from "../api/client";
import type { Failure } from "../api/types";
import { t } from "../i18n";
import { say } from "../i18n/engine";
import { Button } from "../parts/Button";
import { Empty } from "../parts/Empty";

/** The whole page, when there is no plan to show. */
export function Unavailable({ failure }: { failure: Failure }) {
  if (failure.code === "no-token") {
    return (
      <Empty
        icon={KeyRound}
        title={t("This page needs its token")}
        text={t("Open the address that `flow serve` printed. Each start has a new one.")}
      />
    );
  }
  return (
    <Empty icon={Unplug} title={say(failure.message)} text={say(failure.hint)}>
      <div className="row">
        <Button onClick={() => location.reload()}>{t("Try again")}</Button>
        {planId && <Button onClick={() => location.assign("/")}>{t("Open the first plan")}</Button>}
      </div>
    </Empty>
  );
}
