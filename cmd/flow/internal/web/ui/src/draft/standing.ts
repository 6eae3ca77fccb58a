import { useDraft } from "../state/draft";
import { usePlan } from "../state/plan";

/** What keeps the page's draft from being committed. */
export function useStanding() {
  const { graph, fresh } = usePlan();
  const { actions, base } = useDraft();
  const edits = actions.flat();
  const failed = actions.flatMap((action) => {
    const failure = fresh && action.map((edit) => graph.failed[edits.indexOf(edit)]).find(Boolean);
    return failure ? { action, failure } : [];
  });
  const moved = base !== "" && base !== graph.revision;
  const errors = (graph.review?.diagnostics.length ?? 0) + failed.length;
  const rebase = () => useDraft.setState({ base: graph.revision });
  return { failed, moved, errors, rebase, sound: fresh && base !== "" && !moved && errors === 0 && graph.review !== null };
}
