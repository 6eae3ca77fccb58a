import { stored } from "./stored";

interface Prefs {
  language: "en" | "zh";
  theme: "system" | "light" | "dark";
}

export const usePrefs = stored<Prefs>("prefs", { language: navigator.language.startsWith("zh") ? "zh" : "en", theme: "system" });

function apply({ language, theme }: Prefs) {
  document.documentElement.lang = language === "zh" ? "zh-CN" : "en";
  document.documentElement.dataset.theme = theme;
}

apply(usePrefs.getState());
usePrefs.subscribe(apply);
