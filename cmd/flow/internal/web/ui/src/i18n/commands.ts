import { t } from ".";
import { go, show, type View } from "../state/place";

/** The part of the page that does what a command does. With a step, that is its panel. */
export interface Control {
  label: string;
  step?: string;
  open?: () => void;
}

const inView = (label: string, view: View, item = ""): Control => ({ label, open: () => go({ view, item }) });
const inPanel = (label: string, step: string): Control => ({ label: t("{action} in {step}", { action: label, step }), step });

/** Finds the control for a command that the engine suggests. There is none for what only the command line does. */
export function controlFor(line: string): Control | undefined {
  const words = (line.match(/(?:'[^']*'|\\'|\S)+/g) ?? []).map((word) => word.replace(/'([^']*)'|\\(')/g, "$1$2"));
  const [first, command, id = "", ...rest] = words;
  const has = (flag: string) => words.includes(flag);
  if (first !== "flow")
    return has("-m") ? { label: t("use the field {name}", { name: has("--reject") ? t("Reason") : t("Message") }) } : undefined;
  if (has("-C")) return undefined; // it is about another plan
  const requirement = /^R[\d.]+$/.test(id) ? (label: string) => ({ label, open: () => show({ requirement: id }) }) : undefined;
  const panel = t("the panel of {step}", { step: id });
  switch (command) {
    case "log":
    case "revert":
      return inView(t("History"), "history");
    case "check":
      return { label: t("Problems"), open: () => show({ tool: "problems" }) };
    case "status":
    case "next":
      return inView(t("Board"), "board");
    case "report":
      return inView(t("Morning"), "morning");
    case "drafts":
      return inView(t("Inbox"), "inbox");
    case "entries":
      return has("question") ? inView(t("Inbox"), "inbox") : undefined;
    case "confirm":
      return inView(t("Hand edits"), "inbox");
    case "answer":
      return inView(t("Answer"), "inbox", id);
    case "rebase":
      return inView(t("Rebase"), "inbox", id);
    case "discard":
      return inView(t("Discard"), "inbox", id);
    case "review":
      if (has("--reply")) return undefined;
      if (has("--run")) return inView(t("Ask the reviewer"), "inbox", id);
      if (requirement) return requirement(has("--reject") ? t("Reject {id}", { id }) : t("Accept {id}", { id }));
      return inView(has("--reject") ? t("Reject") : has("--approve") ? t("Approve") : t("Inbox"), "inbox", id);
    case "propose":
      return inView(t("Edit"), "canvas");
    case "add":
      return inView(t("Add a step"), "canvas");
    case "show":
      if (has("--at")) return inView(t("History"), "history");
      if (/^E-\w{10}$/.test(id)) return inView(t("Inbox"), "inbox", id); // a question
      return requirement?.(panel) ?? { label: panel, step: id };
    case "why":
      return { label: panel, step: id };
    case "set":
      return { label: t("Edit {step} ({keys})", { step: id, keys: rest.join(" ") }), step: id };
    case "note":
      return has("decision") ? { label: t("Record a decision"), open: () => show({ tool: "decisions" }) } : undefined;
    case "say":
      return { label: t("Tell the agents") };
    case "stop":
      return inView(t("Stop"), "run");
    case "tick":
      return inPanel(t("Tick"), id);
    case "rename":
      return inPanel(t("Rename"), id);
    case "undo":
      return inPanel(t("Undo the step"), id);
  }
  return undefined;
}
