import { type LucideIcon } from "lucide-react";
import { type KeyboardEvent, type Ref, useId, useState } from "react";
import type { Step } from "../api/types";
import { t } from "../i18n";
import { usePlan } from "../state/plan";
import { StateIcon } from "./State";

const fold = (text: string) => text.normalize("NFKC").toLowerCase();

function search(steps: Step[], query: string) {
  const words = fold(query).split(/\s+/).filter(Boolean);
  const exact = (step: Step) => Number(fold(step.id) === words[0]);
  const found = steps.filter((step) => {
    const text = fold(`${step.id} ${step.title}`);
    return words.every((word) => text.includes(word));
  });
  return found.sort((a, b) => exact(b) - exact(a)).slice(0, 8);
}

interface Props {
  icon: LucideIcon;
  label: string;
  except?: string[];
  onPick: (step: Step) => void;
  ref?: Ref<HTMLInputElement>;
}

/** Finds a step by words of its id or its title. */
export function StepPicker({ icon: Icon, label, except = [], onPick, ref }: Props) {
  const { graph } = usePlan();
  const [query, setQuery] = useState("");
  const [active, setActive] = useState(0);
  const list = useId();
  const found = query
    ? search(
        graph.nodes.filter((step) => step.change !== "removed" && !except.includes(step.id)),
        query,
      )
    : [];
  function type(text: string) {
    setQuery(text);
    setActive(0);
  }
  function pick(step?: Step) {
    type("");
    if (step) onPick(step);
  }
  function onKeyDown(event: KeyboardEvent<HTMLInputElement>) {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "ArrowDown") setActive(Math.min(active + 1, found.length - 1));
    else if (event.key === "ArrowUp") setActive(Math.max(active - 1, 0));
    else if (event.key === "Enter") pick(found[active]);
    else return;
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
        <div className="popup" role="listbox" id={list} onMouseDown={(event) => event.preventDefault()}>
          {found.map((step, i) => (
            <div key={step.id} id={`${list}${i}`} role="option" aria-selected={i === active} onClick={() => pick(step)}>
              <StateIcon state={step.state} />
              <span className="clip grow">{step.title}</span>
              <code className="clip muted">{step.id}</code>
            </div>
          ))}
          {found.length === 0 && <p className="muted">{t("No step matches")}</p>}
        </div>
      )}
    </div>
  );
}
