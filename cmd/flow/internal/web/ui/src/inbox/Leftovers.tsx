import type { Inbox } from "../api/types";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { useTexts } from "../state/unsent";

/** Answers and reasons that were being typed when their question or draft was settled, and so have no box any more. */
export function Leftovers({ inbox: { drafts, questions } }: { inbox: Inbox }) {
  const open = new Set([...drafts.map(({ draft }) => draft), ...questions.map(({ id }) => id)]);
  return Object.entries(useTexts())
    .filter(([about, text]) => text?.trim() && /^(E-|d)\S+$/.test(about) && !open.has(about))
    .map(([about, text]) => (
      <Notice
        key={about}
        tone="warning"
        title={t("{id} was settled before you sent this:", { id: about })}
        actions={<Button onClick={() => useTexts.setState({ [about]: undefined })}>{t("Dismiss")}</Button>}
      >
        <p className="verbatim">{text}</p>
      </Notice>
    ));
}
