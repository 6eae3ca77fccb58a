import { keyFor } from "../api/session";
import type { Edge, Edit, Typed } from "../api/types";
import { isTyped, madeSince } from "../draft/madeSince";
import { stored } from "./stored";

/** The edits made on this page. The server sees them with every call, and keeps nothing until they are proposed. */
interface LocalDraft {
  /** Each is what one undo takes back. */
  actions: Edit[][];
  undone: Edit[][];
  /** The revision that the person last saw under the edits. */
  base: string;
  message: string;
  /** The stored draft that was made of them for a reviewer, and the edits that it holds. */
  proposed: { id: string; edits: string } | null;
}

const empty: LocalDraft = { actions: [], undone: [], base: "", message: "", proposed: null };

export const useDraft = stored(keyFor("draft"), empty);

function setActions(actions: Edit[][], undone: Edit[][] = []) {
  useDraft.setState(actions.length > 0 ? { actions, undone } : { actions, undone, base: "" });
}

/** Forgets the edits that were proposed, and keeps those that were made since. */
export function forgetProposed() {
  const { actions, proposed } = useDraft.getState();
  if (proposed) useDraft.setState({ ...empty, actions: madeSince(JSON.parse(proposed.edits) as Edit[], actions) });
}

export function edit(...edits: Edit[]) {
  setActions([...useDraft.getState().actions, edits]);
}

export function undo(count = 1) {
  const { actions, undone } = useDraft.getState();
  setActions(actions.slice(0, -count), [...actions.slice(-count), ...undone]);
}

export function redo() {
  const { actions, undone } = useDraft.getState();
  setActions([...actions, ...undone.slice(0, 1)], undone.slice(1));
}

/** Redo brings it back, since it may hold text that is nowhere else. */
export function drop(action: Edit[]) {
  const { actions, undone } = useDraft.getState();
  setActions(
    actions.filter((other) => other !== action),
    [action, ...undone],
  );
}

/** A choice in a conflict is an edit, so Undo takes it back. Whoever makes it has seen that the plan moved. */
export function settle(choice: Edit) {
  const { actions, undone } = useDraft.getState();
  useDraft.setState({ actions: [...actions, [choice]], undone, base: "" });
}

/** A file's text, or with a key, one field of a step. */
type Target = Pick<Typed, "path" | "key">;

/** The newest edit, if it is typing there. */
export function typingIn(actions: Edit[][], { path, key }: Target) {
  const last = actions.at(-1)?.[0];
  return isTyped(last) && last.path === path && last.key === key ? last : undefined;
}

/** A spell of typing in one place is one edit, from the text as it was when the spell began. A change from outside ends it. */
export function write(target: Target, shown: string, text: string) {
  const { actions } = useDraft.getState();
  const last = typingIn(actions, target);
  const spell = last?.text === shown ? last : undefined;
  const was = spell?.was ?? shown;
  const before = spell ? actions.slice(0, -1) : actions;
  setActions(text === was ? before : [...before, [{ op: target.key ? "field" : "write", ...target, was, text }]]);
}

export function connecting(edge: Edge): Edit {
  if (edge.loop) return { op: "set", step: edge.from, key: "loop", value: JSON.stringify({ to: edge.to, max: edge.loop }) };
  if (edge.part) return { op: "set", step: edge.from, key: "parent", value: JSON.stringify(edge.to) };
  return { op: "connect", step: edge.to, from: edge.from, field: edge.field, is: edge.is };
}

export function disconnecting(edge: Edge): Edit {
  if (edge.loop) return { op: "set", step: edge.from, key: "loop", value: "" };
  if (edge.part) return { op: "set", step: edge.from, key: "parent", value: "" };
  return { op: "disconnect", step: edge.to, from: edge.from, field: edge.field, is: edge.is };
}
