import { type ReactNode, useState } from "react";
import type { Account, Cost } from "../api/types";
import { t } from "../i18n";
import { dollars, duration, tokens } from "../i18n/format";
import { Meter } from "../parts/Meter";
import { Paged } from "../parts/Paged";
import { RequirementLink } from "../parts/RequirementLink";
import { Section } from "../parts/Section";
import { StepLink } from "../parts/StepLink";
import { Tabs } from "../parts/Tabs";

interface Row {
  id: string;
  name: ReactNode;
  count: string;
  cost: Cost;
}

/** What the total has beyond the steps' rows. */
function restOf({ total, steps }: Account): Cost {
  const rest = (measure: "seconds" | "tokens" | "usd") => {
    const left = steps.reduce((sum, step) => sum - (step.cost[measure] ?? 0), total[measure] ?? 0);
    return left < 1e-4 ? 0 : left;
  };
  return { seconds: rest("seconds"), tokens: total.tokens && rest("tokens"), usd: total.usd && rest("usd") };
}

/** Where it went, dearest first. */
export function Spending({ account }: { account: Account }) {
  const [by, setBy] = useState<"step" | "requirement">("step");
  const rows: Row[] =
    by === "step"
      ? account.steps.map(({ id, rounds, cost }) => ({ id, name: <StepLink id={id} />, count: String(rounds), cost }))
      : account.requirements.map(({ id, delivered, steps, cost }) => ({
          id,
          name: <RequirementLink id={id} />,
          count: `${delivered}/${steps}`,
          cost,
        }));
  const rest = restOf(account);
  if (by === "step" && (rest.seconds >= 1 || rest.tokens || rest.usd))
    rows.push({ id: "/", name: t("Planning, judging and other work"), count: "", cost: rest });
  const measure = account.total.usd ? "usd" : account.total.tokens ? "tokens" : "seconds";
  const size = (row?: Row) => row?.cost[measure] ?? 0;
  rows.sort((a, b) => size(b) - size(a));
  if (account.steps.length === 0) return null;
  const tabs = (
    <Tabs
      label={t("Show")}
      value={by}
      options={[
        ["step", t("By step")],
        ["requirement", t("By requirement")],
      ]}
      onChange={setBy}
    />
  );
  return (
    <Section title={t("Where it went")} aside={account.requirements.length > 0 && tabs}>
      <div className="card rows" role="table">
        <div className="spent muted small" role="row">
          {["", "", by === "step" ? t("Rounds") : t("Steps done"), t("Time"), t("Tokens"), t("Cost")].map((name, i) => (
            <span key={i} role="columnheader">
              {name}
            </span>
          ))}
        </div>
        <Paged items={rows} size={10}>
          {(row) => (
            <div key={row.id} className="spent" role="row">
              {[
                row.name,
                <Meter key="share" value={size(row)} of={size(rows[0])} tone="doing" />,
                row.count,
                duration(row.cost.seconds),
                tokens(row.cost.tokens),
                dollars(row.cost.usd),
              ].map((cell, i) => (
                <span key={i} role="cell">
                  {cell}
                </span>
              ))}
            </div>
          )}
        </Paged>
      </div>
    </Section>
  );
}
