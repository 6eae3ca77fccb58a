import { GitMerge } from "lucide-react";
import { useState } from "react";
import { useAction } from "../api/action";
import type { Clash, Review, Side } from "../api/types";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { FailureNotice } from "../parts/Notice";
import { Section } from "../parts/Section";
import { choosing, ClashChoice } from "../review/Clashes";
import { decide } from "../review/decide";

interface Props {
  review: Review;
  clashes: Clash[];
  held: boolean;
  onMerged: (digest: string) => void;
}

/** Where a draft conflicts with the plan. Merging changes the draft alone, which is then to be approved as usual. */
export function Conflicts({ review, clashes, held, onMerged }: Props) {
  const [chosen, setChosen] = useState<Record<string, Side>>({});
  const { busy, failure, run } = useAction();
  const edits = clashes.flatMap((clash) => {
    const side = chosen[clash.id];
    return side ? choosing(clash, side) : [];
  });
  const merge = () => run("merge", async () => onMerged((await decide(review, "rebase", { edits })).digest));
  return (
    <Section title={t("Conflicts with the plan")}>
      {clashes.map((clash) => (
        <ClashChoice
          key={clash.id}
          own={false}
          clash={clash}
          chosen={chosen[clash.id]}
          onChoose={(side) => setChosen({ ...chosen, [clash.id]: side })}
        />
      ))}
      <FailureNotice failure={failure} />
      <div className="row end">
        <Button icon={GitMerge} disabled={held || edits.length < clashes.length} busy={busy !== ""} onClick={merge}>
          {t("Update the draft")}
        </Button>
      </div>
    </Section>
  );
}
