import { clock, localTimes } from "../i18n/format";

/** A time of day, with its date unless that is today. */
export function when(time: string | number) {
  const date = new Date(time);
  return date.toDateString() === new Date().toDateString() ? clock(time) : localTimes(date.toISOString());
}
