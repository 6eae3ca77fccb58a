import { useEffect, useEffectEvent } from "react";

/** Binds keys such as "n", "Delete" and "mod+shift+z", except while someone types or a dialog is open. */
export function useKeys(bindings: Record<string, (() => void) | undefined>, { whileTyping = false, repeats = true } = {}) {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (event.defaultPrevented || event.isComposing || event.altKey || document.querySelector("dialog[open]")) return;
    if (!whileTyping && event.target instanceof HTMLElement && event.target.matches("input, textarea, select")) {
      if (event.key === "Escape") event.target.blur();
      return;
    }
    const action =
      bindings[event.ctrlKey || event.metaKey ? `mod+${event.shiftKey ? "shift+" : ""}${event.key.toLowerCase()}` : event.key];
    if (!action) return;
    event.preventDefault();
    if (repeats || !event.repeat) action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKey(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}
