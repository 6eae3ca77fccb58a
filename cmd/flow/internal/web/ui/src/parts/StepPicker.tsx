import { type LucideIcon } from "lucide-react";
import { type KeyboardEvent, type Ref, useId, useState } from "react";
import type { Step } from "../api/types";
import { t } from "../i18n";
import { usePlan } from "../state/plan";
import { StateIcon } from "./State";

const fold = (text: string) => text.normalize("NFKC").toLowerCase();

function byName(steps: Step[], query: string) {
  const words = fold(query).split(/\s+/).filter(Boolean);
  const exact = (step: Step) => Number(fold(step.id) === words[0]);
  const found = steps.filter((step) => {
    const text = fold(`${step.id} ${step.title}`);
    return words.every((word) => text.includes(word));
  });
  return found.sort((a, b) => exact(b) - exact(a));
}

const page = 40;

const reveal = (option: HTMLElement | null) => {
  option?.scrollIntoView({ block: "nearest" });
};

interface Props {
  icon: LucideIcon;
  label: string;
  except?: string[];
  /** Further steps that match what is typed, each with the line that does. */
  inText?: Map<string, string>;
  onType?: (query: string) => void;
  onPick: (step: Step) => void;
  ref?: Ref<HTMLInputElement>;
}

/** Finds a step by words of its id or its title. */
export function StepPicker({ icon: Icon, label, except = [], inText, onType, onPick, ref }: Props) {
  const { graph } = usePlan();
  const [query, setQuery] = useState("");
  const [active, setActive] = useState(0);
  const [shown, setShown] = useState(page);
  const list = useId();
  const steps = query ? graph.nodes.filter((step) => step.change !== "removed" && !except.includes(step.id)) : [];
  const named = new Set(byName(steps, query));
  const found = [...named, ...steps.filter((step) => inText?.has(step.id) && !named.has(step))];
  function type(text: string) {
    setQuery(text);
    setActive(0);
    setShown(page);
    onType?.(text);
  }
  function pick(step?: Step) {
    type("");
    if (step) onPick(step);
  }
  function onKeyDown(event: KeyboardEvent<HTMLInputElement>) {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "ArrowDown") setActive(Math.max(Math.min(active + 1, found.length - 1), 0));
    else if (event.key === "ArrowUp") setActive(Math.max(active - 1, 0));
    else if (event.key !== "Enter") return;
    else if (found[active]) pick(found[active]);
    event.preventDefault();
  }
  return (
    <div className="picker">
      <Icon />
      <input
        ref={ref}
        role="combobox"
        aria-label={label}
        placeholder={label}
        aria-expanded={query !== ""}
        aria-controls={list}
        aria-activedescendant={found[active] && `${list}${active}`}
        value={query}
        onChange={(event) => type(event.target.value)}
        onKeyDown={onKeyDown}
        onBlur={() => type("")}
      />
      {query && (
        <div
          className="popup"
          role="listbox"
          id={list}
          onMouseDown={(event) => event.preventDefault()}
          onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
            if (scrollHeight - scrollTop < 2 * clientHeight) setShown(shown + page);
          }}
        >
          <p className="muted small">{found.length > 0 ? t("{n} step|{n} steps", { n: found.length }) : t("No step matches")}</p>
          {found.slice(0, Math.max(shown, active + 1)).map((step, i) => (
            <div
              key={step.id}
              id={`${list}${i}`}
              ref={i === active ? reveal : undefined}
              role="option"
              aria-selected={i === active}
              onClick={() => pick(step)}
            >
              <StateIcon state={step.state} />
              <span className="grow">
                <span className="clip">{step.title}</span>
                {!named.has(step) && <span className="clip muted small">{inText?.get(step.id)}</span>}
              </span>
              <code className="clip muted">{step.id}</code>
            </div>
          ))}
        </div>
      )}
    </div>
  );
}
