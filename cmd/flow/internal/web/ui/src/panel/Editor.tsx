import type { ReactNode } from "react";
import type { Document } from "../api/types";
import { typingIn, useDraft, write } from "../state/draft";
import { Fields } from "./Fields";
import { useTyping } from "./useTyping";

/** A file's text, and under it a step's fields. Each shows what is typed in the other. */
export function Editor({ doc, fresh, children }: { doc: Document; fresh: boolean; children: ReactNode }) {
  const { path } = doc;
  const typing = useTyping<HTMLTextAreaElement>({
    text: doc.text.replace(/\r\n?/g, "\n"),
    fresh,
    pending: typingIn(useDraft.getState().actions, { path })?.text,
    onType: (was, now) => write({ path }, was, now),
  });
  return (
    <>
      <textarea className="editor mono" aria-label={path} autoFocus {...typing} />
      {children}
      {doc.step && <Fields doc={doc} fresh={fresh} />}
    </>
  );
}
