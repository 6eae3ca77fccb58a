import { useState } from "react";
import { call } from "../api/client";
import { currentPlan, session } from "../api/session";
import { t } from "../i18n";
import { Menu } from "../parts/Menu";
import { usePlace } from "../state/place";
import { usePlan } from "../state/plan";

const folderName = (plan: string) => (plan === "." ? `${session.top.split(/[/\\]/).at(-1) ?? ""}/` : plan);

/** Looks for plans each time that it opens, so it is a menu even while there is only one. */
export function PlanMenu() {
  const title = usePlan().graph.title || folderName(currentPlan());
  const view = usePlace((place) => place.view);
  const [{ plans, titles }, setFound] = useState(session);
  // Without an answer the last list stays, and the page says elsewhere that the server is gone.
  const look = () => void call<typeof session>("plans").then(setFound, () => undefined);
  const choices = plans.map((plan) => ({
    name: titles[plan] || folderName(plan),
    detail: titles[plan] && folderName(plan),
    chosen: plan === currentPlan(),
    choose: () => plan !== currentPlan() && location.assign(`/?plan=${encodeURIComponent(plan)}#view=${view}`),
  }));
  return <Menu label={t("Switch plan")} text={title} choices={choices} onOpen={look} />;
}
