import { Plus } from "lucide-react";
import { useState } from "react";
import { useQuery } from "../api/query";
import type { Entry } from "../api/types";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { Byline } from "../parts/Byline";
import { FailureNotice } from "../parts/Notice";
import { Paged } from "../parts/Paged";
import { Section } from "../parts/Section";
import { StepLink } from "../parts/StepLink";
import { PanelFrame } from "./PanelFrame";
import { TellDialog } from "./TellDialog";

const useDecisions = (filter: Record<string, string>) =>
  useQuery<Entry[]>(`decisions?${new URLSearchParams(filter).toString()}`, { unhurried: true });

export function DecisionsPanel() {
  const [search, setSearch] = useState("");
  const { data, error } = useDecisions({ search });
  const field = (
    <input
      autoFocus
      type="search"
      aria-label={t("Search the decisions")}
      placeholder={t("Search the decisions")}
      value={search}
      onChange={(event) => setSearch(event.target.value)}
    />
  );
  return (
    <PanelFrame title={t("Decisions")} actions={<Decide />} head={field}>
      <FailureNotice failure={error} />
      {data?.length === 0 && <p className="muted">{t("There are none.")}</p>}
      <List entries={data ?? []} linked />
    </PanelFrame>
  );
}

export function StepDecisions({ id }: { id: string }) {
  const { data } = useDecisions({ step: id });
  return (
    <Section title={t("Decisions")} aside={<Decide step={id} />}>
      <List entries={data ?? []} />
    </Section>
  );
}

function Decide({ step }: { step?: string }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button icon={Plus} label={t("Record a decision")} onClick={() => setOpen(true)} />
      {open && <TellDialog step={step} onClose={() => setOpen(false)} />}
    </>
  );
}

/** Newest first, and word for word. */
function List({ entries, linked }: { entries: Entry[]; linked?: boolean }) {
  return (
    <Paged items={entries.toReversed()} size={30}>
      {({ id, author, agent, time, step, text, state, because }) => {
        const lapsed = state === "retracted" || state === "superseded";
        return (
          <div key={id} className="card verdict">
            <div className="row wrap">
              <Byline name={author} agent={agent} time={time} />
              {lapsed && (
                <span className="badge" data-tone="warning">
                  {t(state)}
                </span>
              )}
              {linked && step && <StepLink id={step} />}
            </div>
            <p className="verbatim">{lapsed ? <s>{text}</s> : text}</p>
            {lapsed && because && <p className="verbatim muted">{because}</p>}
          </div>
        );
      }}
    </Paged>
  );
}
