import { CircleAlert, LoaderCircle, Wrench } from "lucide-react";
import type { StoryPart, Transcript } from "../api/types";
import { t } from "../i18n";
import { Ticked } from "./Notice";

// eslint-disable-next-line no-control-regex -- these are a terminal's colours
export const withoutColours = (text: string) => text.replace(/\x1b\[[0-9;?]*[a-zA-Z]/g, "");

/** What an agent said and did. */
export function Story({ transcript: { parts = [], earlier = 0 } }: { transcript: Transcript }) {
  return (
    <>
      {earlier > 0 && <p className="muted small">{t("{n} earlier parts are left out.", { n: earlier })}</p>}
      {parts.length === 0 && <p className="muted">{t("It has said nothing yet.")}</p>}
      {parts.map((part, i) =>
        part.kind === "tool" ? (
          <Tool key={earlier + i} part={part} />
        ) : (
          <p key={earlier + i} className="verbatim" data-part={part.kind}>
            <Ticked text={withoutColours(part.text)} />
          </p>
        ),
      )}
    </>
  );
}

function Tool({ part: { tool, text, output, failed } }: { part: StoryPart }) {
  // Not every agent tells of a command that failed, so one that has ended is not drawn as a success.
  const [Icon, tone, word] =
    output === undefined
      ? ([LoaderCircle, "doing", "running"] as const)
      : failed
        ? ([CircleAlert, "error", "failed"] as const)
        : ([Wrench, "waiting", "ended"] as const);
  const printed = withoutColours(output ?? "");
  const lines = printed.split("\n").length;
  return (
    <div className="tool" data-tone={tone}>
      <Icon className="toned" role="img" aria-label={t(word)} />
      <div className="grow">
        <p className="verbatim mono">
          <b>{tool}</b> {text}
        </p>
        {!failed && (lines > 5 || printed.length > 400) ? (
          <details>
            <summary className="small">{t("{n} line of output|{n} lines of output", { n: lines })}</summary>
            <pre>{printed}</pre>
          </details>
        ) : (
          printed && <pre>{printed}</pre>
        )}
      </div>
    </div>
  );
}
