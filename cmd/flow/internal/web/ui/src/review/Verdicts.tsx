import type { Draft } from "../api/types";
import { t } from "../i18n";
import { Byline } from "../parts/Byline";
import { Notice } from "../parts/Notice";
import { Said } from "../parts/Said";
import { Section } from "../parts/Section";

/** What each reviewer said, word for word. */
export function Verdicts({ draft: { verdicts, missing = [] } }: { draft: Draft }) {
  if (verdicts.length + missing.length === 0) return null;
  return (
    <Section title={t("Verdicts")}>
      {verdicts.map((verdict, i) => (
        <div key={i} className="card verdict">
          <div className="row">
            <span className="badge" data-tone={verdict.approve ? "done" : "error"}>
              {verdict.approve ? t("approves") : t("rejects")}
            </span>
            <Byline name={verdict.reviewer} agent={verdict.agent} time={verdict.time} />
            {verdict.started && <span className="badge">{t("started by flow")}</span>}
            {verdict.advisory && <span className="badge">{t("advisory")}</span>}
          </div>
          {verdict.message && <p className="verbatim">{verdict.message}</p>}
          {verdict.statement && (
            <details>
              <summary>{t("The whole answer")}</summary>
              <pre>{verdict.statement}</pre>
            </details>
          )}
          {verdict.reply && (
            <blockquote className="verbatim">
              <strong>{verdict.reply.author}: </strong>
              {verdict.reply.text}
            </blockquote>
          )}
        </div>
      ))}
      {missing.map(({ role, why, tail }) => (
        <Notice
          key={role}
          tone="warning"
          title={
            <>
              {role} <Said text={why} />
            </>
          }
        >
          {tail && <pre>{tail}</pre>}
        </Notice>
      ))}
    </Section>
  );
}
