import { type ReactNode, useState } from "react";
import { useQuery } from "../api/query";
import { t } from "../i18n";
import { FailureNotice } from "../parts/Notice";
import { Diff } from "./Diff";

/** What leads from one revision to another; "" stands for now. */
export function RevisionDiff({ from, to, action }: { from: string; to: string; action?: (path: string) => ReactNode }) {
  const { data, error } = useQuery<string>(`diff?from=${from}&to=${to}`);
  if (data === undefined) return <FailureNotice failure={error} />;
  return data ? <Diff text={data} action={action} /> : <p className="muted">{t("No file differs.")}</p>;
}

export function WhatMoved({ since }: { since: string }) {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{t("See what moved")}</summary>
      {open && (
        <div className="stack">
          <RevisionDiff from={since} to="" />
        </div>
      )}
    </details>
  );
}
