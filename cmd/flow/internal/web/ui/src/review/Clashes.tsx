import type { Clash, Edit, Side } from "../api/types";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { spelled } from "./spelled";

export const choosing = ({ id, path }: Clash, side: Side): Edit => ({ op: "choose", path, key: id, value: side });

interface Props {
  clash: Clash;
  /** Whether "mine" is the reader's own typing, and not a draft in the inbox. */
  own: boolean;
  chosen?: Side;
  disabled?: boolean;
  onChoose: (side: Side) => void;
}

/** One part of a file that two sides changed, with the choice between them. */
export function ClashChoice({ clash, own, chosen, disabled, onChoose }: Props) {
  const choice = (side: Side, name: string) => (
    <Button disabled={disabled} aria-pressed={chosen && chosen === side} onClick={() => onChoose(side)}>
      {name}
    </Button>
  );
  const title =
    clash.removed === "theirs"
      ? t("{file} was removed meanwhile", { file: clash.path })
      : clash.field
        ? t("{file} has other changes to its {key}", { file: clash.path, key: clash.field })
        : t("{file} has other changes to the same lines", { file: clash.path });
  return (
    <Notice tone="warning" title={title}>
      <div className="clash">
        <Version name={own ? t("Your text") : t("The draft's text")} text={clash.mine} />
        <Version name={t("The file's text")} text={clash.theirs} />
      </div>
      {clash.was && (
        <details>
          <summary>{t("What both started from")}</summary>
          <pre>{clash.was}</pre>
        </details>
      )}
      <div className="row wrap">
        {choice("mine", own ? t("Keep my text") : t("Take the draft's"))}
        {choice("theirs", t("Take the file's"))}
        {clash.mine && clash.theirs && choice("both", t("Keep both"))}
      </div>
    </Notice>
  );
}

function Version({ name, text }: { name: string; text: string }) {
  return (
    <figure>
      <figcaption className="muted">{name}</figcaption>
      {text ? <pre>{text.split("\n").map(spelled).join("\n")}</pre> : <p className="muted">{t("removed")}</p>}
    </figure>
  );
}
