import { keyFor } from "../api/session";
import { stored } from "./stored";

export const useTexts = stored<Record<string, string | undefined>>(keyFor("answers"), {});

/** A half-written answer or reason, by what it is about. It outlasts a look elsewhere, and a reload. */
export function useUnsent(about: string) {
  const text = useTexts((texts) => texts[about] ?? "");
  const set = (typed: string) => useTexts.setState({ [about]: typed || undefined });
  /** Forgets the text, but not what was typed while it was on its way. Reports whether that was all. */
  function sent() {
    const now = useTexts.getState()[about] ?? "";
    const rest = now.startsWith(text) ? now.slice(text.length).trimStart() : now;
    set(rest);
    return rest === "";
  }
  return [text, set, sent] as const;
}
