import { usePrefs } from "../state/prefs";
import { zh } from "./zh";

/** A message is named by its English text, so one that lacks a translation does not compile. */
export type Message = keyof typeof zh;

/** Translates, and fills in each {name}. In "one|many", {n} chooses. The page is drawn anew when the language changes. */
export function t(message: Message, values: Record<string, string | number> = {}): string {
  const forms = (usePrefs.getState().language === "zh" ? zh[message] : message).split("|");
  const form = (values.n === 1 ? forms[0] : forms.at(-1)) ?? message;
  return form.replace(/\{(\w+)\}/g, (_, name: string) => values[name]?.toLocaleString(locale()) ?? "");
}

export const locale = () => (usePrefs.getState().language === "zh" ? "zh-CN" : "en");
