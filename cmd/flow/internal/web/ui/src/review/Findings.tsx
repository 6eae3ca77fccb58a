import { ShieldAlert } from "lucide-react";
import type { Review } from "../api/types";
import { t } from "../i18n";
import { Diagnostics, Notice, Ticked } from "../parts/Notice";
import { Paged } from "../parts/Paged";
import { Section } from "../parts/Section";

/** What the engine makes of a draft: its errors, what it loosens, and its other effects. */
export function Findings({ review }: { review: Review }) {
  const loosening = review.effects.filter((effect) => effect.loosens);
  const others = review.effects.filter((effect) => !effect.loosens);
  return (
    <>
      <Diagnostics list={review.diagnostics} />
      {loosening.length > 0 && (
        <section className="notice" data-tone="warning" aria-label={t("Loosens the plan")}>
          <ShieldAlert className="toned" />
          <div className="notice-text">
            <strong>{t("Loosens the plan")}</strong>
            <Bullets lines={loosening.map((effect) => effect.text)} />
          </div>
        </section>
      )}
      {others.length > 0 && (
        <Section title={t("What changes")}>
          <Bullets lines={others.map((effect) => effect.text)} />
        </Section>
      )}
      {review.notes?.map((note) => (
        <Notice key={note} tone="info" title={note} />
      ))}
    </>
  );
}

export function Bullets({ lines }: { lines: string[] }) {
  return (
    <div className="bullets">
      <Paged items={lines} size={50}>
        {(line, i) => (
          <p key={i}>
            <Ticked text={line} />
          </p>
        )}
      </Paged>
    </div>
  );
}
