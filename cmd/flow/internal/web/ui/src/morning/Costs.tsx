import type { Account, Cost } from "../api/types";
import { t } from "../i18n";
import { dollars, duration, tokens } from "../i18n/format";
import { Meter } from "../parts/Meter";
import { Items } from "./Item";

/** Money, if an agent reported any, or else the time. */
export const mainFigure = ({ usd, seconds, partial }: Cost) =>
  usd ? (partial ? "≥ " : "") + dollars(usd) : seconds ? duration(seconds) : "–";

export function Costs({ account: { total, undelivered, roles } }: { account: Account }) {
  const measure = total.usd ? "usd" : total.tokens ? "tokens" : "seconds";
  const format = { usd: dollars, tokens, seconds: (n: number | null) => duration(n ?? 0) }[measure];
  const notes = [
    duration(total.seconds),
    total.tokens && t("{count} tokens", { count: tokens(total.tokens) }),
    undelivered[measure] && t("{amount} on unfinished steps", { amount: format(undelivered[measure]) }),
  ];
  return (
    <Items title={t("Cost")} empty={roles.length === 0 && t("No run has spent anything.")}>
      <div className="costs">
        {roles
          .filter(({ cost }) => cost[measure])
          .map(({ role, cost }) => (
            <div key={role}>
              <span className="clip">{role || t("Commands")}</span>
              <Meter value={cost[measure] ?? 0} of={total[measure] ?? 0} tone="doing" />
              <span>{format(cost[measure])}</span>
            </div>
          ))}
        <p className="muted small">
          {notes.filter(Boolean).join(" · ")}
          {total.partial && ` · ${t("Not all use was reported, so the true figure may be higher.")}`}
        </p>
      </div>
    </Items>
  );
}
