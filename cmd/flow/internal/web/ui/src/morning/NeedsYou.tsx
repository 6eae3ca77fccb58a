import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import type { Account, Inbox } from "../api/types";
import { t } from "../i18n";
import { sayTitle } from "../i18n/engine";
import { DraftBadges } from "../inbox/DraftBadges";
import { handEdits, isWithAuthor } from "../inbox/items";
import { AnswerForm } from "../inbox/Question";
import { YourPart } from "../panel/YourPart";
import { Button } from "../parts/Button";
import { Byline } from "../parts/Byline";
import { Paged } from "../parts/Paged";
import { RequirementLink } from "../parts/RequirementLink";
import { EntryText, Said } from "../parts/Said";
import { toast } from "../shell/Toasts";
import { go } from "../state/place";
import { Item, Items } from "./Item";

/** A row for each thing that waits for a person. What is on a run's branch can be read here, and not acted on. */
export function needsOf(account: Account & { stalled?: boolean }, inbox?: Inbox): ReactNode[] {
  const { questions, blocked, branch, unmet, stalled, ending, remedy } = account;
  const parts = branch ? [] : (account.persons_parts ?? []);
  const told = new Set([...questions, ...parts].map(({ step }) => step));
  const here = new Set(inbox?.questions.map(({ id }) => id));
  const rows = [
    ...questions.map(({ id, step, text, author, agent, time }) => (
      <Item
        key={id}
        kind={t("question")}
        tone="blocked"
        steps={[step]}
        aside={<Byline name={author} agent={agent} time={time} />}
      >
        <p className="verbatim lead">
          <EntryText entry={{ author, text }} />
        </p>
        {here.has(id) && <AnswerForm compact id={id} onAnswered={() => toast(t("Answered"))} />}
      </Item>
    )),
    ...parts.map((part) => (
      <Item key={`do ${part.step}`} kind={part.whole ? t("yours to do") : t("yours to check")} tone="blocked" steps={[part.step]}>
        <YourPart part={part} />
      </Item>
    )),
    ...(branch ? account.for_person : []).map((step) => (
      <Item key={`do ${step}`} kind={t("yours to do")} tone="blocked" steps={[step]} />
    )),
    ...(inbox?.drafts ?? [])
      .filter((draft) => !isWithAuthor(draft))
      .map((draft) => (
        <Item key={draft.draft} kind={t("draft")} tone="blocked" aside={<DraftBadges draft={draft} />}>
          <InInbox item={draft.draft} text={sayTitle(draft)} />
        </Item>
      )),
    ...blocked
      .filter(({ step }) => !told.has(step))
      .map(({ step, text }) => (
        <Item key={`blocked ${step}`} kind={t("blocked")} tone="blocked" steps={[step]}>
          <p className="verbatim">
            <Said text={text} />
          </p>
        </Item>
      )),
  ];
  if (inbox?.unconfirmed.length)
    rows.push(
      <Item key={handEdits} kind={t("Hand edits")} tone="blocked">
        <InInbox item={handEdits} text={t("{n} edit to confirm|{n} edits to confirm", { n: inbox.unconfirmed.length })} />
      </Item>,
    );
  if (remedy)
    rows.push(
      <Item key="remedy" kind={t("last run")} tone="error">
        <p className="verbatim lead">
          <Said text={ending ?? ""} />
        </p>
        <p className="verbatim">
          <Said text={remedy} />
        </p>
      </Item>,
    );
  // While something else waits, that is the likely cause.
  if (stalled && unmet.length > 0 && rows.length === 0)
    rows.push(
      <Item
        key="unmet"
        kind={t("not met")}
        tone="blocked"
        aside={unmet.map((id) => (
          <RequirementLink key={id} id={id} />
        ))}
      >
        <p>{t("No step is ready that would meet these.")}</p>
      </Item>,
    );
  return rows;
}

function InInbox({ item, text }: { item: string; text: string }) {
  return (
    <div className="row">
      <p className="grow lead">{text}</p>
      <Button icon={ArrowRight} onClick={() => go({ view: "inbox", item })}>
        {t("Review")}
      </Button>
    </div>
  );
}

export function NeedsYou({ needs, empty }: { needs: ReactNode[]; empty?: string }) {
  if (needs.length === 0 && !empty) return null;
  return (
    <Items title={t("Needs you")} empty={needs.length === 0 && empty}>
      <Paged items={needs} size={10}>
        {(row) => row}
      </Paged>
    </Items>
  );
}
