import { create } from "zustand";
import { send } from "./client";

interface Live {
  /** Counts the changes that the server has reported. */
  tick: number;
  /** Follows a moment later, for what should not hold up the graph. */
  lateTick: number;
  link: "live" | "lost" | "refused";
}

export const useLive = create<Live>(() => ({ tick: 0, lateTick: 0, link: "live" }));

export const refresh = () => useLive.setState((live) => ({ tick: live.tick + 1, lateTick: live.lateTick + 1 }));

let late: number | undefined;

function changed() {
  useLive.setState((live) => ({ tick: live.tick + 1, link: "live" }));
  late ??= setTimeout(() => {
    late = undefined;
    useLive.setState((live) => ({ lateTick: live.lateTick + 1 }));
  }, 250);
}

// The server speaks every 10 seconds at least.
const longestSilence = 25_000;

// EventSource cannot send the token in a header, so this reads the stream itself.
async function hear(stop: AbortSignal): Promise<"lost" | "refused"> {
  const silence = new AbortController();
  const wait = () => setTimeout(() => silence.abort(), longestSilence);
  let timer = wait();
  try {
    const response = await send("events", undefined, AbortSignal.any([stop, silence.signal]));
    if (response.status === 401) return "refused";
    const reader = response.ok ? response.body?.getReader() : undefined;
    while (reader && !(await reader.read()).done) {
      clearTimeout(timer);
      timer = wait();
      changed();
    }
  } catch {
    // However the stream ends, it is lost.
  } finally {
    clearTimeout(timer);
  }
  return "lost";
}

async function keepHearing(stop: AbortSignal) {
  for (let link = await hear(stop); !stop.aborted; link = await hear(stop)) {
    useLive.setState({ link });
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
}

/** Follows the plan while the tab can be seen: a browser has only six connections for all its tabs. */
export function listen() {
  let hearing = new AbortController();
  const restart = () => {
    hearing.abort();
    hearing = new AbortController();
    if (!document.hidden) void keepHearing(hearing.signal);
  };
  restart();
  document.addEventListener("visibilitychange", restart);
  return () => {
    hearing.abort();
    document.removeEventListener("visibilitychange", restart);
  };
}
