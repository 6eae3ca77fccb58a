import type { Facts, Reason } from "../api/types";
import { t } from "../i18n";
import { Paged } from "../parts/Paged";
import { Said } from "../parts/Said";
import { StateIcon } from "../parts/State";
import { show } from "../state/place";
import { usePlan } from "../state/plan";

/** Why a step is in its state: the causes first, and the chain that leads to them on request. */
export function Why({ facts: { why, links, causes } }: { facts: Facts }) {
  return (
    <section className="why" aria-label={t("Why")}>
      {why[0] && <Link reason={why[0]} indent={0} />}
      <Paged items={causes} size={3}>
        {(reason) => <Link key={reason.step} reason={reason} indent={1} />}
      </Paged>
      {links > causes.length + 1 && (
        <details>
          <summary>{t("The chain of {n} steps", { n: links - 1 })}</summary>
          {why.slice(1).map((reason) => (
            <Link key={reason.step} reason={reason} indent={Math.min(reason.depth, 4)} />
          ))}
          {links > why.length && <p className="muted">{t("and {n} more", { n: links - why.length })}</p>}
        </details>
      )}
    </section>
  );
}

function Link({ reason: { step, state, text }, indent }: { reason: Reason; indent: number }) {
  const { steps } = usePlan();
  return (
    <p style={{ paddingLeft: indent * 12 }}>
      <StateIcon state={state} />
      <span>
        <button type="button" className="link" onClick={() => show({ file: steps.get(step)?.path ?? "" })}>
          {step}
        </button>{" "}
        <Said text={text.slice(step.length + 1)} />
      </span>
    </p>
  );
}
