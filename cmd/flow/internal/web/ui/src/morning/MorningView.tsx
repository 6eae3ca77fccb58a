import { CheckCheck, CircleCheck, Coins, Eye, Hand } from "lucide-react";
import { useState } from "react";
import { useAction } from "../api/action";
import { call } from "../api/client";
import { useQuery } from "../api/query";
import type { Inbox, News } from "../api/types";
import { t } from "../i18n";
import { sayDetail } from "../i18n/engine";
import { localTimes } from "../i18n/format";
import { Button } from "../parts/Button";
import { FailureNotice } from "../parts/Notice";
import { Tabs } from "../parts/Tabs";
import { ReadAgain } from "../review/ReadAgain";
import { RunState } from "../run/RunState";
import { Costs, mainFigure } from "./Costs";
import { Finished, Remarks } from "./Finished";
import { Goal } from "./Goal";
import { DeservesALook, warningsOf } from "./Look";
import { needsOf, NeedsYou } from "./NeedsYou";
import { useArrivals } from "./useArrivals";

type Since = "last" | "1d" | "1w";

/** What `flow report --since last` says, the most urgent first. The news stays until it is marked as read. */
export function MorningView({ inbox }: { inbox?: Inbox }) {
  const [since, setSince] = useState<Since>("last");
  const { data: news, error, fresh } = useQuery<News>(`news?since=${since}`, { unhurried: true });
  const { busy, failure, run } = useAction();
  const arrived = useArrivals(since === "last" && fresh ? news : undefined);
  const [warnedOf, setWarnedOf] = useState("");
  if (!news)
    return (
      <div className="page">
        <FailureNotice failure={error} />
      </div>
    );
  const [needs, warnings] = [needsOf(news, inbox), warningsOf(news)];
  const tiles = [
    ["Needs you", Hand, needs.length, needs.length > 0 && "blocked"],
    ["Deserves a look", Eye, warnings.length, warnings.length > 0 && "warning"],
    ["Finished", CircleCheck, news.new.length, news.new.length > 0 && "done"],
    ["Cost", Coins, mainFigure(news.total), news.total.seconds > 0 && "doing"],
  ] as const;
  const warned = arrived && warnedOf === news.digest;
  const markRead = () => (arrived && !warned ? setWarnedOf(news.digest) : run("read", () => call("news", { seen: news.digest })));
  const reveal = (name: string) => document.querySelector(`.morning section[aria-label="${name}"]`)?.scrollIntoView();
  return (
    <div className="page stack morning">
      <header className="morning-head">
        <div>
          <p className="muted">
            {news.since ? t("Since {time}", { time: localTimes(news.since) }) : t("Your first look, so everything is new")}
          </p>
          <Headline news={news} needs={needs.length} />
        </div>
        <div className="row wrap">
          <Tabs
            label={t("Show")}
            value={since}
            options={[
              ["last", t("Unread")],
              ["1d", t("A day")],
              ["1w", t("A week")],
            ]}
            onChange={setSince}
          />
          {since === "last" && fresh && news.digest && (
            <Button icon={CheckCheck} busy={busy !== ""} onClick={markRead}>
              {t("Mark as read")}
            </Button>
          )}
        </div>
      </header>
      {warned && <ReadAgain onRead={markRead} />}
      <FailureNotice failure={failure ?? error} />
      <div className="tiles">
        {tiles.map(([name, Icon, figure, tone]) => (
          <button key={name} type="button" className="card tile" data-tone={tone || "waiting"} onClick={() => reveal(t(name))}>
            <Icon />
            <strong>{figure}</strong>
            <span>{t(name)}</span>
          </button>
        ))}
      </div>
      {news.last_run && <RunState account={news} folded={news.questions.length > 0 || news.persons_parts !== undefined} />}
      <div className="morning-columns">
        <div className="stack">
          <NeedsYou needs={needs} empty={t("Nothing waits for you")} />
          <DeservesALook warnings={warnings} />
        </div>
        <div className="stack">
          <Finished news={news} />
          <Remarks
            title={t("Reopened")}
            remarks={news.reopened.map((one) => ({ ...one, text: sayDetail(`Reopened: ${one.text}`) }))}
          />
          <Remarks title={t("The agents decided")} remarks={news.decisions} />
          <Remarks title={t("Follow-ups")} remarks={news.follow_ups} />
          <Goal />
          <Costs account={news} />
        </div>
      </div>
    </div>
  );
}

function Headline({ news: { new: finished, digest }, needs }: { news: News; needs: number }) {
  if (finished.length + needs === 0) return <h2>{digest ? t("No step was finished.") : t("You are up to date.")}</h2>;
  return (
    <h2>
      {finished.length > 0 && <span>{t("{n} step was finished.|{n} steps were finished.", { n: finished.length })}</span>}{" "}
      {needs > 0 && <span>{t("{n} thing needs you.|{n} things need you.", { n: needs })}</span>}
    </h2>
  );
}
