import { useEffect, useLayoutEffect, useRef, useState } from "react";
import { useQuery } from "../api/query";
import type { Transcript } from "../api/types";
import { t } from "../i18n";
import { Dialog } from "./Dialog";
import { FailureNotice } from "./Notice";
import { Story, withoutColours } from "./Story";
import { Tabs } from "./Tabs";

/** A log's name, without the time and the id that start its file's. */
export const logName = (path: string) => path.replace(/^.*\/[^-]*-[^-]*-|\.log$/g, "");

/** A log opens at its end, and follows what is added unless the reader has scrolled up. */
export function Log({ path }: { path: string }) {
  const { data, error, reload } = useQuery<Transcript>(`transcript?path=${encodeURIComponent(path)}`, { unhurried: true });
  const [form, setForm] = useState<"story" | "raw">("story");
  const box = useRef<HTMLDivElement>(null);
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
  }, [data, form]);
  if (!data)
    return error?.code === "no-log" ? (
      <p className="muted">{t("This log is gone: only the newest are kept.")}</p>
    ) : (
      <FailureNotice failure={error} />
    );
  const told = data.agent && form === "story";
  return (
    <>
      {data.agent && (
        <Tabs
          label={t("Show")}
          value={form}
          options={[
            ["story", t("Conversation")],
            ["raw", t("As printed")],
          ]}
          onChange={setForm}
        />
      )}
      <div
        ref={box}
        className={told ? "log story" : "log printed mono"}
        tabIndex={0}
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          following.current = scrollHeight - scrollTop - clientHeight < 24;
        }}
      >
        {told ? <Story transcript={data} /> : withoutColours(data.text) || t("Nothing was printed.")}
      </div>
    </>
  );
}

export function LogDialog({ path, onClose }: { path: string; onClose: () => void }) {
  return (
    <Dialog wide title={logName(path)} onClose={onClose}>
      <Log path={path} />
      <code className="muted">{path}</code>
    </Dialog>
  );
}
