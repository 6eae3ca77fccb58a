import type { ReactNode } from "react";
import { Section } from "../parts/Section";
import { StepLink } from "../parts/StepLink";

/** One row of a list: what kind of thing it is, what it is about, and then the thing itself. */
export function Item({
  kind,
  tone,
  steps = [],
  aside,
  children,
}: {
  kind?: string;
  tone?: string;
  steps?: (string | undefined)[];
  aside?: ReactNode;
  children?: ReactNode;
}) {
  const most = 6;
  return (
    <div className="item">
      <div className="row wrap">
        {kind && (
          <span className="badge" data-tone={tone}>
            {kind}
          </span>
        )}
        {steps.slice(0, most).map((id) => id && <StepLink key={id} id={id} />)}
        {steps.length > most && <span className="muted">+{steps.length - most}</span>}
        {aside}
      </div>
      {children}
    </div>
  );
}

export function Items({ title, empty, children }: { title: string; empty?: string | false; children: ReactNode }) {
  return (
    <Section title={title}>{empty ? <p className="card muted">{empty}</p> : <div className="card rows">{children}</div>}</Section>
  );
}
