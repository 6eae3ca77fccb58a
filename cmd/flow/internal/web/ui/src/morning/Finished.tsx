import type { Account, Remark, StepAccount } from "../api/types";
import { t } from "../i18n";
import { dollars, duration } from "../i18n/format";
import { isPicture, KeptFiles } from "../parts/KeptFiles";
import { Ticked } from "../parts/Notice";
import { Paged } from "../parts/Paged";
import { GradeMark, StateIcon } from "../parts/State";
import { show } from "../state/place";
import { usePlan } from "../state/plan";
import { Item, Items } from "./Item";

export function Finished({ news }: { news: Account }) {
  return (
    <Items title={t("Finished")} empty={news.new.length === 0 && t("No step was finished.")}>
      <Paged items={news.new} size={8}>
        {(step) => <Row key={step.id} finish={step} />}
      </Paged>
    </Items>
  );
}

function Row({ finish: { id, title, summary, rounds, cost, files } }: { finish: StepAccount }) {
  // One that is archived, or only on a run's branch, is not in the graph.
  const step = usePlan().steps.get(id);
  const figures = [
    rounds > 1 && t("{n} rounds", { n: rounds }),
    cost.usd ? dollars(cost.usd) : cost.seconds >= 1 && duration(cost.seconds),
  ];
  return (
    <div className="finish">
      <StateIcon state="done" />
      <div className="grow">
        <div className="row wrap spread">
          <button type="button" className="finish-title" disabled={!step} onClick={() => show({ file: step?.path })}>
            <Ticked text={title || id} />
          </button>
          <span className="row small muted">
            {step?.evidence && <GradeMark grade={step.evidence} testsChanged={step.tests_changed} />}
            {figures.filter(Boolean).join(" · ")}
          </span>
        </div>
        {summary && (
          <p className="summary">
            <Ticked text={summary} />
          </p>
        )}
        <KeptFiles paths={files?.filter(isPicture).slice(0, 3)} />
      </div>
    </div>
  );
}

export function Remarks({ title, remarks }: { title: string; remarks: Remark[] }) {
  if (remarks.length === 0) return null;
  return (
    <Items title={title}>
      <Paged items={remarks} size={5}>
        {({ step, author, text }, i) => (
          <Item key={i} steps={[step]} aside={<span className="muted small">{author}</span>}>
            <p className="verbatim">
              <Ticked text={text} />
            </p>
          </Item>
        )}
      </Paged>
    </Items>
  );
}
