import { t } from "../i18n";
import { Button } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { Said } from "../parts/Said";
import { choosing, ClashChoice } from "../review/Clashes";
import { drop, settle } from "../state/draft";
import { usePlan } from "../state/plan";
import { describe } from "./describe";
import { isTyped } from "./madeSince";
import { useStanding } from "./standing";

/** The edits that no longer fit the plan, in one file or in all, each with its way out. */
export function Misfits({ path }: { path?: string }) {
  const { graph, fresh } = usePlan();
  const { failed } = useStanding();
  // What later typing in a file conflicts with depends on what is chosen for the earlier.
  const clashes = Object.values(graph.clashes)
    .filter((some, i, all) => all.findIndex((others) => others[0]?.path === some[0]?.path) === i)
    .flat()
    .filter((clash) => !path || clash.path === path);
  const refused = failed.filter(
    ({ action: [edit], failure }) => failure.code !== "conflict" && (!path || (isTyped(edit) && edit.path === path)),
  );
  return (
    <>
      {clashes.map((clash) => (
        <ClashChoice key={clash.id} own clash={clash} disabled={!fresh} onChoose={(side) => settle(choosing(clash, side))} />
      ))}
      {refused.map(({ action, failure }, i) => (
        <Notice
          key={i}
          tone="error"
          title={describe(action)}
          actions={<Button onClick={() => drop(action)}>{t("Drop this edit")}</Button>}
        >
          <p>
            <Said text={failure.message} />
          </p>
          {isTyped(action[0]) && (!path || action[0].key) && (
            <details>
              <summary>{t("Your text")}</summary>
              <pre>{action[0].text}</pre>
            </details>
          )}
        </Notice>
      ))}
    </>
  );
}
