import { type PointerEvent, useState } from "react";
import type { RunEvent } from "../api/types";
import { t } from "../i18n";
import { when } from "./when";

interface Props {
  title: string;
  events: RunEvent[];
  measure: "tokens" | "usd";
  format: (n: number) => string;
  tone: string;
}

/** The least round figure that is not below n, and whose half is round too. */
function ceiling(n: number) {
  const unit = 10 ** Math.floor(Math.log10(n));
  return ([1, 2, 3, 4, 6, 8].find((step) => step * unit >= n) ?? 10) * unit;
}

// Runs can be days apart, so a long pause is drawn as a short one.
const longestPause = 30 * 60_000;

function runningTotal(events: RunEvent[], measure: Props["measure"]) {
  const points: { at: number; time: number; sum: number }[] = [];
  for (const { cost, time: text } of events) {
    const time = Date.parse(text);
    if (points.length === 0) points.push({ at: 0, time: time - Math.max(cost?.seconds ?? 0, 1) * 1000, sum: 0 });
    const last = points.at(-1) ?? { at: 0, time, sum: 0 };
    points.push({
      at: last.at + Math.min(Math.max(time - last.time, 0), longestPause),
      time,
      sum: last.sum + (cost?.[measure] ?? 0),
    });
  }
  return points;
}

/** What was spent so far, over time. */
export function Chart({ title, events, measure, format, tone }: Props) {
  const [pointed, setPointed] = useState<number>();
  const points = runningTotal(events, measure);
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last?.sum) {
    return (
      <figure className="card chart">
        <figcaption>
          <strong>{title}</strong>
        </figcaption>
        <p className="muted chart-none">{t("not reported")}</p>
      </figure>
    );
  }
  const top = ceiling(last.sum);
  const placed = points.map((point) => ({ ...point, x: (100 * point.at) / last.at, y: 100 - (100 * point.sum) / top }));
  const line = `M${placed.map(({ x, y }) => `${x},${y}`).join("L")}`;
  const near =
    pointed === undefined ? undefined : placed.reduce((a, b) => (Math.abs(b.x - pointed) < Math.abs(a.x - pointed) ? b : a));
  function point(event: PointerEvent) {
    const frame = event.currentTarget.getBoundingClientRect();
    setPointed((100 * (event.clientX - frame.x)) / frame.width);
  }
  return (
    <figure className="card chart" data-tone={tone}>
      <figcaption>
        <strong>{title}</strong>
        <span className="muted">{near && `${when(near.time)} · ${format(near.sum)}`}</span>
      </figcaption>
      <div className="chart-scale">
        {[top, top / 2, 0].map((n) => (
          <span key={n}>{format(n)}</span>
        ))}
      </div>
      <svg
        viewBox="0 0 100 100"
        preserveAspectRatio="none"
        role="img"
        aria-label={`${title}: ${format(last.sum)}`}
        onPointerMove={point}
        onPointerLeave={() => setPointed(undefined)}
      >
        <path className="chart-grid" d="M0,0H100M0,50H100M0,100H100" />
        <path className="chart-area" d={`${line}V100z`} />
        <path className="chart-line" d={line} />
        {near && <path className="chart-dot" d={`M${near.x},${near.y}h0`} />}
      </svg>
      <div className="chart-times">
        <span>{when(first.time)}</span>
        <span>{when(last.time)}</span>
      </div>
    </figure>
  );
}
