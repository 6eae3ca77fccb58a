import { call, Refusal } from "../api/client";
import type { Edit, Graph } from "../api/types";
import { edit, useDraft } from "../state/draft";
import { show } from "../state/place";

/** Makes edits that give a step its id, and opens that step. They are tried first, so that a bad id is refused while it can be retyped. */
export async function editAndOpen(id: string, edits: Edit[]) {
  const before = useDraft.getState().actions.flat();
  const graph = await call<Graph>("graph", { edits: [...before, ...edits] });
  const failure = edits.map((_, i) => graph.failed[before.length + i]).find(Boolean);
  if (failure) throw new Refusal(failure);
  edit(...edits);
  show({ file: graph.nodes.find((step) => step.id === id.normalize("NFC"))?.path ?? "" });
}
