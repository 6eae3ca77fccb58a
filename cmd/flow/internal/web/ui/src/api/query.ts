import { useCallback, useEffect, useMemo, useState } from "react";
import { failureOf, send, unwrap } from "./client";
import { useLive } from "./live";
import type { Failure } from "./types";

export interface Query<T> {
  data?: T;
  error?: Failure;
  /** Whether data answers the request as it is now, and not an earlier one. */
  fresh: boolean;
  /** Asks again, for what changes with no word from the server. */
  reload: () => void;
}

interface Request {
  route: string;
  body?: string;
}

interface Answer {
  request?: Request;
  data?: unknown;
  error?: Failure;
}

/** Asks the server, and again after each change to the plan. The last answer stays until there is another. */
export function useQuery<T>(route: string, options: { body?: object; unhurried?: boolean; first?: boolean } = {}): Query<T> {
  const body = options.body && JSON.stringify(options.body);
  const request = useMemo(() => ({ route, body }), [route, body]);
  const [answer, setAnswer] = useState<Answer>({});
  const [load] = useState(() => loader(setAnswer, options.first));
  const tick = options.unhurried ? "lateTick" : "tick";
  useEffect(() => {
    load(request);
    return useLive.subscribe((now, before) => {
      if (now[tick] !== before[tick]) load(request);
    });
  }, [load, request, tick]);
  const reload = useCallback(() => load(request), [load, request]);
  return { reload, data: answer.data as T | undefined, error: answer.error, fresh: answer.request === request };
}

// Every call scans the plan's files, so the others wait for the one that is marked `first`, and leave it the processor.
let ahead: Promise<unknown> | undefined;

// A loader has one call under way at a time, so that answers come in order and a burst costs two calls.
function loader(update: (change: (last: Answer) => Answer) => void, first = false) {
  let next: Request | undefined;
  let busy = false;
  let last = { reply: "", data: undefined as unknown };

  async function drain() {
    busy = true;
    while (next) {
      if (!first) await Promise.resolve().then(() => ahead); // one change starts them all, in any order
      const request = next;
      next = undefined;
      try {
        const asking = send(request.route, request.body).then((response) => response.text());
        if (first) ahead = Promise.allSettled([asking]);
        const reply = await asking;
        if (reply !== last.reply) last = { reply, data: unwrap(reply) };
        const { data } = last;
        update((was) => (was.data === data && was.request === request && !was.error ? was : { request, data }));
      } catch (error) {
        update((was) => ({ ...was, error: failureOf(error) }));
      }
    }
    busy = false;
  }

  return (request: Request) => {
    next = request;
    if (!busy) void drain();
  };
}
