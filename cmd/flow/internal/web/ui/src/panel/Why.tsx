import type { Reason } from "../api/types";
import { t } from "../i18n";
import { Paged } from "../parts/Paged";
import { Said } from "../parts/Said";
import { StateIcon } from "../parts/State";
import { show } from "../state/place";
import { usePlan } from "../state/plan";

/** Why a step is in its state, back to the cause. */
export function Why({ reasons }: { reasons: Reason[] }) {
  const { steps } = usePlan();
  return (
    <section className="why" aria-label={t("Why")}>
      <Paged items={reasons} size={4}>
        {({ step, state, text, depth }) => (
          <p key={step} style={{ paddingLeft: Math.min(depth, 4) * 12 }}>
            <StateIcon state={state} />
            <span>
              <button type="button" className="link" onClick={() => show({ file: steps.get(step)?.path ?? "" })}>
                {step}
              </button>{" "}
              <Said text={text.slice(step.length + 1)} />
            </span>
          </p>
        )}
      </Paged>
    </section>
  );
}
