import { currentPlan, session } from "../api/session";
import { t } from "../i18n";
import { Menu } from "../parts/Menu";
import { usePlan } from "../state/plan";

const folderName = (plan: string) => (plan === "." ? `${session.top.split(/[/\\]/).at(-1) ?? ""}/` : plan);

export function PlanMenu() {
  const title = usePlan().graph.title || folderName(currentPlan());
  if (session.plans.length < 2) return <h1 className="clip">{title}</h1>;
  const choices = session.plans.map((plan) => ({
    name: folderName(plan),
    chosen: plan === currentPlan(),
    choose: () => location.assign(`/?plan=${encodeURIComponent(plan)}`),
  }));
  return <Menu label={t("Switch plan")} text={title} choices={choices} />;
}
