import type { ReactNode } from "react";
import type { Account } from "../api/types";
import { t } from "../i18n";
import { Ticked } from "../parts/Notice";
import { Paged } from "../parts/Paged";
import { RequirementLink } from "../parts/RequirementLink";
import { Said } from "../parts/Said";
import { Item, Items } from "./Item";

interface Warning {
  kind: string;
  tone?: string;
  steps?: (string | undefined)[];
  aside?: ReactNode;
  text?: string;
  /** Set if the text is the engine's. */
  said?: boolean;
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
      said: true,
    })),
    ...flaky.map(({ step, text }) => ({ kind: t("flaky"), steps: [step], text, said: true })),
    ...outside.map(({ text }) => ({ kind: t("outside"), text, said: true })),
  ];
}

export function DeservesALook({ warnings }: { warnings: Warning[] }) {
  return (
    <Items title={t("Deserves a look")} empty={warnings.length === 0 && t("Nothing looks doubtful.")}>
      <Paged items={warnings} size={10}>
        {({ text = "", said, ...head }, i) => (
          <Item key={i} tone="warning" {...head}>
            <p className="verbatim">{said ? <Said text={text} /> : <Ticked text={text} />}</p>
          </Item>
        )}
      </Paged>
    </Items>
  );
}
