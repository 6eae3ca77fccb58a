import { useEffect, useLayoutEffect, useRef } from "react";
import { useQuery } from "../api/query";
import { t } from "../i18n";
import { Dialog } from "./Dialog";
import { FailureNotice } from "./Notice";

// eslint-disable-next-line no-control-regex -- these are a terminal's colours
const colours = /\x1b\[[0-9;?]*[a-zA-Z]/g;

/** A log opens at its end, and follows what is added unless the reader has scrolled up. */
export function Log({ path }: { path: string }) {
  const { data, error, reload } = useQuery<string>(`log?path=${encodeURIComponent(path)}`, { unhurried: true });
  const box = useRef<HTMLPreElement>(null);
  const following = useRef(true);
  useEffect(() => {
    const timer = setInterval(() => document.hidden || reload(), 1000);
    return () => clearInterval(timer);
  }, [reload]);
  useLayoutEffect(() => {
    // A dialog that is opening has no height until the next frame.
    const follow = () => following.current && box.current?.scrollTo(0, box.current.scrollHeight);
    follow();
    requestAnimationFrame(follow);
  }, [data]);
  if (data === undefined)
    return error?.code === "no-log" ? (
      <p className="muted">{t("This log is gone: only the newest are kept.")}</p>
    ) : (
      <FailureNotice failure={error} />
    );
  return (
    <pre
      ref={box}
      className="log"
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        following.current = scrollHeight - scrollTop - clientHeight < 24;
      }}
    >
      {data.replace(colours, "") || t("Nothing was printed.")}
    </pre>
  );
}

export function LogDialog({ path, onClose }: { path: string; onClose: () => void }) {
  return (
    <Dialog wide title={path} onClose={onClose}>
      <Log path={path} />
    </Dialog>
  );
}
