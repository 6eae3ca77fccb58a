import type { Edit, Typed } from "../api/types";

export const isTyped = (edit?: Edit): edit is Typed => edit?.op === "write" || edit?.op === "field";

/** What is left of the actions once these edits have been made. Typing that went on starts from the text that was sent. */
export function madeSince(sent: Edit[], actions: Edit[][]): Edit[][] {
  const [action, ...later] = actions;
  if (!action) return [];
  if (JSON.stringify(action) === JSON.stringify(sent.slice(0, action.length))) return madeSince(sent.slice(action.length), later);
  const [now, then] = [action[0], sent[0]];
  const typedOn = isTyped(now) && isTyped(then) && now.path === then.path && now.key === then.key && now.was === then.was;
  return typedOn ? [[{ ...now, was: then.text }], ...later] : actions;
}
