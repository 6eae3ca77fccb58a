import { type ReactNode, useState } from "react";
import type { Document } from "../api/types";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { drop, edit, typingIn, useDraft, write } from "../state/draft";
import { usePlan } from "../state/plan";

const lineFeeds = (text: string) => text.replace(/\r\n?/g, "\n");

interface Props {
  doc: Document;
  fresh: boolean;
  /** The file is gone, and doc is the last that was seen of it. */
  removed: boolean;
  children: ReactNode;
}

/** Every keystroke goes into the draft, so there is nothing to save, and nothing for a reload or an outside edit to lose. */
export function Editor({ doc, fresh, removed, children }: Props) {
  const plan = usePlan();
  const actions = useDraft((draft) => draft.actions);
  const spell = typingIn(actions, doc.path);
  // Typing back to the first text ends the spell, and the document is then a keystroke behind for a moment.
  const [typed, setTyped] = useState<{ text: string; over: Document }>();
  const text = spell?.text ?? (!fresh && typed?.over === doc ? typed.text : lineFeeds(doc.text));
  const conflict = spell && plan.fresh && plan.graph.failed[actions.flat().length - 1]?.code === "conflict";

  function keep(mine: boolean) {
    drop(actions.at(-1) ?? []);
    if (mine) edit({ op: "write", path: doc.path, was: removed ? "" : lineFeeds(doc.text), text });
  }
  return (
    <>
      <textarea
        className="editor mono"
        aria-label={doc.path}
        spellCheck={false}
        autoFocus
        value={text}
        onChange={({ target: { value } }) => {
          setTyped({ text: value, over: doc });
          write(doc.path, text, value);
        }}
      />
      {conflict && removed && (
        <Notice
          tone="warning"
          title={t("The file was removed while you were editing it.")}
          actions={<Button onClick={() => keep(true)}>{t("Keep my text")}</Button>}
        />
      )}
      {conflict && !removed && (
        <Notice tone="warning" title={t("The file was saved with other changes to the same lines.")}>
          <pre>{doc.text}</pre>
          <div className="row">
            <Button disabled={!fresh} onClick={() => keep(true)}>
              {t("Keep my text")}
            </Button>
            <Button onClick={() => keep(false)}>{t("Take the file's")}</Button>
          </div>
        </Notice>
      )}
      {children}
    </>
  );
}
