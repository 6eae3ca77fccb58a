import { Search as SearchIcon } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { call } from "../api/client";
import { t } from "../i18n";
import { StepPicker } from "../parts/StepPicker";
import { useKeys } from "../parts/useKeys";
import { useDraft } from "../state/draft";
import { show } from "../state/place";

// Titles match at once, in the page. The server reads every step's text, so it waits for a pause in the typing.
const pause = 150;

export function Search() {
  const box = useRef<HTMLInputElement>(null);
  const [text, setText] = useState("");
  const [found, setFound] = useState<{ text: string; lines: Map<string, string> }>();
  useKeys({ "/": () => box.current?.focus() });
  useEffect(() => {
    if (!text.trim()) return;
    let wanted = true;
    const ask = async () => {
      const lines = await call<Record<string, string>>("search", { text, edits: useDraft.getState().actions.flat() });
      if (wanted) setFound({ text, lines: new Map(Object.entries(lines)) });
    };
    // A server that cannot answer is shown at the top of the page.
    const timer = setTimeout(() => void ask().catch(() => undefined), pause);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [text]);
  return (
    <StepPicker
      ref={box}
      icon={SearchIcon}
      label={t("Find a step")}
      inText={found?.text === text ? found.lines : undefined}
      onType={setText}
      onPick={(step) => {
        document.querySelector<HTMLElement>(".canvas .react-flow")?.focus();
        show({ file: step.path });
      }}
    />
  );
}
