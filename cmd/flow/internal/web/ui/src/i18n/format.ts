import type { Cost } from "../api/types";
import { locale, t } from ".";

const unknown = "–";

export const tokens = (n: number | null) =>
  n === null ? unknown : n.toLocaleString(locale(), { notation: "compact", maximumSignificantDigits: 3 });

export function dollars(n: number | null) {
  if (n === null) return unknown;
  const maximumFractionDigits = n > 0 && n < 0.1 ? 4 : 2;
  return n.toLocaleString(locale(), {
    style: "currency",
    currency: "USD",
    currencyDisplay: "narrowSymbol",
    maximumFractionDigits,
  });
}

export function duration(seconds: number) {
  const minutes = Math.round(seconds / 60);
  if (seconds < 90) return t("{n} s", { n: Number(seconds.toPrecision(2)) });
  return minutes < 60 ? t("{n} min", { n: minutes }) : t("{h} h {n} min", { h: Math.floor(minutes / 60), n: minutes % 60 });
}

export const spent = (cost: Cost) =>
  [duration(cost.seconds), t("{count} tokens", { count: tokens(cost.tokens) }), dollars(cost.usd)].join(" · ");

export function ago(time: string, now: number) {
  const minutes = Math.floor((now - Date.parse(time)) / 60_000);
  const relative = new Intl.RelativeTimeFormat(locale());
  if (minutes < 1) return t("just now");
  if (minutes < 60) return relative.format(-minutes, "minute");
  if (minutes < 24 * 60) return relative.format(-Math.floor(minutes / 60), "hour");
  return new Date(time).toLocaleDateString(locale(), { dateStyle: "medium" });
}

export const clock = (time: string | number) => new Date(time).toLocaleTimeString(locale(), { hourCycle: "h23" });

export const firstLine = (text: string) => text.trim().split("\n", 1)[0] ?? "";

export const afterFirstLine = (text: string) => text.trim().slice(firstLine(text).length).trim();

/** Rewrites the times in one of the engine's sentences for the reader's clock. */
export const localTimes = (text: string) =>
  text.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, (time) =>
    new Date(time).toLocaleString(locale(), {
      month: "short",
      day: "numeric",
      hour: "2-digit",
      minute: "2-digit",
      hourCycle: "h23",
    }),
  );
