import { show } from "../state/place";
import { usePlan } from "../state/plan";
import { Ticked } from "./Notice";
import { StateIcon } from "./State";

export function StepLink({ id }: { id: string }) {
  const step = usePlan().steps.get(id);
  if (!step) return <span className="chip muted">{id}</span>;
  return (
    <button type="button" className="chip" title={step.id} onClick={() => show({ file: step.path })}>
      <StateIcon state={step.state} />
      <span className="clip">
        <Ticked text={step.title || step.id} />
      </span>
    </button>
  );
}
