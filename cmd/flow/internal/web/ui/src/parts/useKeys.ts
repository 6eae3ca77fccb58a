import { useEffect, useEffectEvent } from "react";

function nameOf({ key, ctrlKey, metaKey, shiftKey }: KeyboardEvent) {
  if (ctrlKey || metaKey) return `mod+${shiftKey ? "shift+" : ""}${key.toLowerCase()}`;
  if (key.length > 1) return key;
  // Caps Lock is not Shift: a stray A must approve nothing.
  return shiftKey ? key.toUpperCase() : key.toLowerCase();
}

// Someone who believes that a field has the keyboard types words, and a capital in them is no command.
let wordsAt = -Infinity;
addEventListener("keyup", (event) => {
  if (event.target instanceof HTMLElement && event.target.matches("input, textarea, select")) return;
  if (/^[^\dajkAJK ]$/.test(event.key)) wordsAt = event.timeStamp;
});

// A change from outside can take a box away in the middle of a word. The rest of it is no command, until a click or Escape.
let typedIn: Node | undefined;
addEventListener("input", ({ target }) => (typedIn = target instanceof Node ? target : undefined));
addEventListener("pointerdown", () => (typedIn = undefined), true);
addEventListener(
  "keydown",
  ({ key }) => {
    if (key === "Escape" || typedIn?.isConnected) typedIn = undefined;
  },
  true,
);

/**
 * Binds keys such as "n", "Delete" and "mod+shift+z", except while someone types or a dialog is open.
 * A deliberate key does not repeat, and is ignored amid typed words.
 */
export function useKeys(bindings: Record<string, (() => void) | undefined>, { whileTyping = false, deliberate = false } = {}) {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (event.defaultPrevented || event.isComposing || event.altKey || document.querySelector("dialog[open]")) return;
    if (!whileTyping && event.target instanceof HTMLElement && event.target.matches("input, textarea, select")) {
      if (event.key === "Escape") event.target.blur();
      return;
    }
    if (typedIn && !event.ctrlKey && !event.metaKey) return;
    const action = bindings[nameOf(event)];
    if (!action) return;
    event.preventDefault();
    if (!deliberate || (!event.repeat && event.timeStamp - wordsAt > 1000)) action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKey(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}
