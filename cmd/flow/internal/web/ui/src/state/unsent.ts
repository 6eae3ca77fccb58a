import { keyFor } from "../api/session";
import { stored } from "./stored";

const useTexts = stored<Record<string, string | undefined>>(keyFor("answers"), {});

/** A half-written answer or reason, by what it is about. It outlasts a look elsewhere, and a reload. */
export function useUnsent(about: string) {
  const text = useTexts((texts) => texts[about] ?? "");
  return [text, (typed: string) => useTexts.setState({ [about]: typed || undefined })] as const;
}
