import type { ReactNode } from "react";
import type { Account } from "../api/types";
import { t } from "../i18n";
import { Ticked } from "../parts/Notice";
import { Paged } from "../parts/Paged";
import { RequirementLink } from "../parts/RequirementLink";
import { Item, Items } from "./Item";

interface Warning {
  kind: string;
  tone?: string;
  steps?: (string | undefined)[];
  aside?: ReactNode;
  text?: string;
}

/** What may be less sound than it looks. Finishes that are weak for one reason share a row. */
export function warningsOf({ requirements, weak, doubts, objections, flaky, outside }: Account): Warning[] {
  const alike = Map.groupBy(weak, ({ evidence, why }) => evidence + why);
  return [
    ...requirements
      .filter(({ verdict }) => verdict === "rejected")
      .map(({ id, reason }) => ({ kind: t("rejected"), tone: "error", aside: <RequirementLink id={id} />, text: reason })),
    ...doubts.map(({ step, text }) => ({ kind: t("doubt"), steps: [step], text })),
    ...objections.map(({ step, author, text }) => ({ kind: t("outvoted"), steps: [step], text: `${author}: ${text}` })),
    ...[...alike.values()].map((finishes) => ({
      kind: finishes[0]?.tests_changed ? t("tests changed") : t(finishes[0]?.evidence ?? "claimed"),
      steps: finishes.map(({ step }) => step),
      text: finishes[0]?.why,
    })),
    ...flaky.map(({ step, text }) => ({ kind: t("flaky"), steps: [step], text })),
    ...outside.map(({ text }) => ({ kind: t("outside"), text })),
  ];
}

export function DeservesALook({ warnings }: { warnings: Warning[] }) {
  return (
    <Items title={t("Deserves a look")} empty={warnings.length === 0 && t("Nothing looks doubtful.")}>
      <Paged items={warnings} size={10}>
        {({ text = "", ...head }, i) => (
          <Item key={i} tone="warning" {...head}>
            <p className="verbatim">
              <Ticked text={text} />
            </p>
          </Item>
        )}
      </Paged>
    </Items>
  );
}
