import { Activity } from "lucide-react";
import { useQuery } from "../api/query";
import type { Account, Inbox } from "../api/types";
import { t } from "../i18n";
import { dollars, duration, localTimes, spent, tokens } from "../i18n/format";
import { needsOf, NeedsYou } from "../morning/NeedsYou";
import { Empty } from "../parts/Empty";
import { Meter } from "../parts/Meter";
import { FailureNotice } from "../parts/Notice";
import { Section } from "../parts/Section";
import { usePlan } from "../state/plan";
import { Chart } from "./Chart";
import { Events } from "./Events";
import { RunState } from "./RunState";
import { Spending } from "./Spending";

export function RunView({ inbox }: { inbox?: Inbox }) {
  const { data: account, error } = useQuery<Account>("account", { unhurried: true });
  if (!account)
    return (
      <div className="page">
        <FailureNotice failure={error} />
      </div>
    );
  if (!account.running && account.events.length === 0) {
    return (
      <Empty
        icon={Activity}
        title={t("No run yet")}
        text={t("Start one with `flow run`. Its progress and cost appear here as it works.")}
      />
    );
  }
  const last = account.last_run;
  return (
    <div className="page stack">
      <RunState account={account} />
      {last && (
        <p className="muted">
          {t("This run, since {time}:", { time: localTimes(last.started) })} {spent(last.cost)}
        </p>
      )}
      <NeedsYou needs={needsOf(account, inbox)} />
      {account.flaky.length + account.outside.length > 0 && (
        <Section title={t("Deserves a look")}>
          <Events events={[...account.flaky, ...account.outside]} />
        </Section>
      )}
      {account.active.length > 0 && (
        <Section title={t("Under way")}>
          <Events events={account.active} timed />
        </Section>
      )}
      <Section title={t("All runs")}>
        <Totals account={account} />
      </Section>
      {Boolean(account.total.tokens) || Boolean(account.total.usd) ? (
        <div className="charts">
          <Chart title={t("Tokens")} events={account.spending} measure="tokens" format={tokens} tone="ready" />
          <Chart title={t("Cost")} events={account.spending} measure="usd" format={dollars} tone="doing" />
        </div>
      ) : null}
      <Spending account={account} />
      <Section title={t("Events")}>
        <Events events={account.events.filter((event) => event.kind !== "spent").reverse()} />
        {account.earlier_events && (
          <p className="muted">
            {t("{n} earlier events are not listed. Each step's Work tab has all its rounds.", { n: account.earlier_events })}
          </p>
        )}
      </Section>
    </div>
  );
}

function Totals({ account: { total, undelivered } }: { account: Account }) {
  const work = usePlan().graph.nodes.filter((step) => !step.gate && step.state !== "skipped" && step.state !== "dropped");
  const done = work.filter((step) => step.state === "done").length;
  const figures = [
    [t("Tokens"), total.tokens, undelivered.tokens, tokens],
    [t("Cost"), total.usd, undelivered.usd, dollars],
  ] as const;
  return (
    <dl className="totals">
      <div className="card">
        <dt>{t("Steps done")}</dt>
        <dd>
          {done} / {work.length}
        </dd>
        <Meter value={done} of={work.length} tone="done" />
      </div>
      {figures.map(([name, all, wasted, format]) => (
        <div key={name} className="card">
          <dt>{name}</dt>
          <dd title={total.partial ? t("Not all use was reported, so the true figure may be higher.") : undefined}>
            {total.partial && all !== null && "≥ "}
            {format(all)}
          </dd>
          <small>
            {all === null ? t("not reported") : wasted ? t("{amount} on unfinished steps", { amount: format(wasted) }) : ""}
          </small>
        </div>
      ))}
      <div className="card">
        <dt>{t("Time")}</dt>
        <dd>{duration(total.seconds)}</dd>
        <small>{undelivered.seconds >= 1 && t("{amount} on unfinished steps", { amount: duration(undelivered.seconds) })}</small>
      </div>
    </dl>
  );
}
