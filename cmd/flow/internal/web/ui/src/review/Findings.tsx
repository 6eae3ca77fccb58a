import { ShieldAlert } from "lucide-react";
import type { Review } from "../api/types";
import { t } from "../i18n";
import { Diagnostics, Notice, Ticked } from "../parts/Notice";
import { Paged } from "../parts/Paged";
import { Said } from "../parts/Said";
import { Section } from "../parts/Section";

/** What the engine makes of a draft: its errors, what it loosens, and its other effects. */
export function Findings({ review }: { review: Review }) {
  const loosening = review.effects.filter((effect) => effect.loosens && !effect.sets_goal);
  const goal = review.effects.filter((effect) => effect.loosens && effect.sets_goal);
  const others = review.effects.filter((effect) => !effect.loosens);
  return (
    <>
      <Diagnostics list={review.diagnostics} />
      {loosening.length > 0 && (
        <section className="notice" data-tone="warning" aria-label={t("Loosens the plan")}>
          <ShieldAlert className="toned" />
          <div className="notice-text">
            <strong>{t("Loosens the plan")}</strong>
            <Bullets said lines={loosening.map((effect) => effect.text)} />
          </div>
        </section>
      )}
      {goal.length > 0 && (
        <Section title={t("Sets the goal")}>
          <Bullets said lines={goal.map((effect) => effect.text)} />
        </Section>
      )}
      {others.length > 0 && (
        <Section title={t("What changes")}>
          <Bullets said lines={others.map((effect) => effect.text)} />
        </Section>
      )}
      {review.notes?.map((note) => (
        <Notice key={note} tone="info" title={<Said text={note} />} />
      ))}
    </>
  );
}

/** With `said`, the lines are the engine's. */
export function Bullets({ lines, said }: { lines: string[]; said?: boolean }) {
  return (
    <div className="bullets">
      <Paged items={lines} size={50}>
        {(line, i) => <p key={i}>{said ? <Said text={line} /> : <Ticked text={line} />}</p>}
      </Paged>
    </div>
  );
}
