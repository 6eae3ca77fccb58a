import { type ChangeEvent, useLayoutEffect, useRef, useState } from "react";
import { movedCaret } from "./caret";

type Box = HTMLTextAreaElement | HTMLInputElement;

function replaceText(box: Box, text: string) {
  const { value, selectionStart, selectionEnd, scrollTop } = box;
  box.value = text;
  if (selectionStart !== null && selectionEnd !== null && box === document.activeElement)
    box.setSelectionRange(movedCaret(value, text, selectionStart), movedCaret(value, text, selectionEnd));
  box.scrollTop = scrollTop;
}

interface Typing {
  /** What a commit would write, if `fresh`: the server has then caught up with the typing. */
  text: string;
  fresh: boolean;
  /** What was typed last, for a box that opens before the server has caught up. */
  pending?: string;
  /** Takes out what the server does not keep, such as a space that a word is about to follow. */
  tidy?: (typed: string) => string;
  onType: (was: string, now: string) => void;
}

/**
 * Gives the props of a text box whose every keystroke goes into the draft, so there is nothing to save,
 * and nothing for a reload or an outside edit to lose. Whenever the server has caught up, the box takes its text.
 */
export function useTyping<T extends Box>({ text, fresh, pending, tidy = (typed) => typed, onType }: Typing) {
  const ref = useRef<T>(null);
  const [first] = useState((fresh ? undefined : pending) ?? text);
  const shown = useRef(first);
  // A new text would break off a word that an input method is composing.
  const [composing, setComposing] = useState(false);
  useLayoutEffect(() => {
    if (!ref.current || !fresh || composing || text === shown.current) return;
    replaceText(ref.current, text);
    shown.current = text;
  });
  return {
    ref,
    defaultValue: first,
    spellCheck: false,
    "aria-busy": !fresh,
    onCompositionStart: () => setComposing(true),
    onCompositionEnd: () => setComposing(false),
    onChange: (event: ChangeEvent<T>) => {
      const was = shown.current;
      shown.current = tidy(event.target.value);
      if (shown.current !== was) onType(was, shown.current);
    },
  };
}
