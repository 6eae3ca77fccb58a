import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import type { Document } from "../api/types";
import { typingIn, useDraft, write } from "../state/draft";
import { movedCaret } from "./caret";

const lineFeeds = (text: string) => text.replace(/\r\n?/g, "\n");

function replaceText(box: HTMLTextAreaElement, text: string) {
  const { value, selectionStart, selectionEnd, scrollTop } = box;
  box.value = text;
  box.setSelectionRange(movedCaret(value, text, selectionStart), movedCaret(value, text, selectionEnd));
  box.scrollTop = scrollTop;
}

/**
 * Every keystroke goes into the draft, so there is nothing to save, and nothing for a reload or an outside edit to lose.
 * Whenever the server has caught up with the typing, the box takes its text, which is what a commit would write.
 */
export function Editor({ doc, fresh, children }: { doc: Document; fresh: boolean; children: ReactNode }) {
  const box = useRef<HTMLTextAreaElement>(null);
  const [first] = useState(
    () => (fresh ? undefined : typingIn(useDraft.getState().actions, doc.path)?.text) ?? lineFeeds(doc.text),
  );
  const shown = useRef(first);
  // A new text would break off a word that an input method is composing.
  const [composing, setComposing] = useState(false);
  useLayoutEffect(() => {
    const text = lineFeeds(doc.text);
    if (!box.current || !fresh || composing || text === shown.current) return;
    replaceText(box.current, text);
    shown.current = text;
  });
  return (
    <>
      <textarea
        ref={box}
        className="editor mono"
        aria-label={doc.path}
        aria-busy={!fresh}
        spellCheck={false}
        autoFocus
        defaultValue={first}
        onCompositionStart={() => setComposing(true)}
        onCompositionEnd={() => setComposing(false)}
        onChange={({ target: { value } }) => {
          const was = shown.current;
          shown.current = value;
          write(doc.path, was, value);
        }}
      />
      {children}
    </>
  );
}
