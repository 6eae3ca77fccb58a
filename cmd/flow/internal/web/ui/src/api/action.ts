import { useState } from "react";
import { failureOf } from "./client";
import { refresh } from "./live";
import type { Failure } from "./types";

/** Runs what a button asks for, one thing at a time, and keeps the reason if it fails. */
export function useAction() {
  const [busy, setBusy] = useState("");
  const [failure, setFailure] = useState<Failure>();
  function run(name: string, action: () => Promise<unknown>) {
    if (busy) return;
    setBusy(name);
    setFailure(undefined);
    action()
      .catch((error: unknown) => setFailure(failureOf(error)))
      .finally(() => {
        setBusy("");
        refresh();
      });
  }
  return { busy, failure, run };
}
