import { t } from "../i18n";
import { Ticked } from "../parts/Notice";
import { Paged } from "../parts/Paged";
import { RequirementBadge, RequirementLink } from "../parts/RequirementLink";
import { usePlan } from "../state/plan";
import { Items } from "./Item";

/** How far the goal has come. */
export function Goal() {
  const wanted = usePlan().graph.requirements.filter(({ state }) => state !== "must-not");
  if (wanted.length === 0) return null;
  const met = wanted.filter(({ state }) => state === "met").length;
  return (
    <Items title={t("{met} of {n} requirement met|{met} of {n} requirements met", { met, n: wanted.length })}>
      <Paged items={wanted} size={8}>
        {(requirement) => (
          <div key={requirement.id} className="goal-row">
            <RequirementLink id={requirement.id} />
            <span className="grow">
              <Ticked text={requirement.text} />
            </span>
            <RequirementBadge requirement={requirement} />
          </div>
        )}
      </Paged>
    </Items>
  );
}
