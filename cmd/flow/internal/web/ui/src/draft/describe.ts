import type { Edit } from "../api/types";
import { t } from "../i18n";

/** Names an action by the edit that matters in it. */
export function describe(action: Edit[]): string {
  const edit = action[0]?.op === "add" || action[0]?.op === "remove" ? action[0] : action.at(-1);
  switch (edit?.op) {
    case "add":
      return t("add {step}", { step: edit.step });
    case "remove":
      return t("remove {step}", { step: edit.step });
    case "rename":
      return t("rename {step} to {id}", { step: edit.step, id: edit.value });
    case "require":
      return t("add a requirement");
    case "connect":
      return t("connect {from} to {step}", { from: edit.from, step: edit.step });
    case "disconnect":
      return t("disconnect {from} from {step}", { from: edit.from, step: edit.step });
    case "set":
      return t("change the {key} of {step}", { key: edit.key, step: edit.step });
    case "field":
      return t("change the {key} of {step}", { key: edit.key ?? "", step: edit.path.split("/").at(-2) ?? "" });
    case "write":
    case "choose":
      return t("edit {file}", { file: edit.path });
    default:
      return "";
  }
}

/** The message of a draft whose author gave none. */
export function summary(actions: Edit[][]): string {
  const names = [...new Set(actions.map(describe))];
  return names.slice(0, 3).join(t(", ")) + (names.length > 3 ? "…" : "");
}
