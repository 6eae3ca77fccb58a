import { type ReactNode, useMemo } from "react";
import { t } from "../i18n";
import { Paged } from "../parts/Paged";
import { differing, type FileDiff, type Line, parseDiff } from "./parseDiff";
import { spelled } from "./spelled";

/** Action gives a button for the heading of each file. */
export function Diff({ text, action }: { text: string; action?: (path: string) => ReactNode }) {
  const files = useMemo(() => parseDiff(text), [text]);
  // A patch that did not apply is kept as its author wrote it, in any form.
  if (files.length === 0) return text ? <pre>{text}</pre> : null;
  return (
    <Paged items={files} size={20}>
      {(file, i) => <File key={i} file={file} action={action?.(file.path)} />}
    </Paged>
  );
}

function File({ file, action }: { file: FileDiff; action: ReactNode }) {
  const changed = file.rows.filter((row) => !row.same);
  return (
    <section className="diff" aria-label={file.path}>
      <header>
        <code className="clip">{file.path}</code>
        {file.change !== "changed" && (
          <span className="badge" data-tone={file.change}>
            {t(file.change)}
          </span>
        )}
        <span className="grow" />
        <code className="toned" data-tone="added">
          +{changed.filter((row) => row.right).length}
        </code>
        <code className="toned" data-tone="removed">
          −{changed.filter((row) => row.left).length}
        </code>
        {action}
      </header>
      <div className="diff-rows">
        <Paged items={file.rows} size={300}>
          {({ left, right, same }, i) =>
            left || right ? (
              <div key={i} className="diff-row">
                {file.change !== "added" && <Side line={left} other={right} tone={same ? undefined : "removed"} />}
                {file.change !== "removed" && <Side line={right} other={left} tone={same ? undefined : "added"} />}
              </div>
            ) : (
              <div key={i} className="diff-gap">
                ⋯
              </div>
            )
          }
        </Paged>
      </div>
    </section>
  );
}

function Side({ line, other, tone }: { line?: Line; other?: Line; tone?: "added" | "removed" }) {
  if (!line) return <div className="diff-side blank" />;
  const [start, middle, end] = tone && other ? differing(spelled(line.text), spelled(other.text)) : [spelled(line.text)];
  const Text = tone === "added" ? "ins" : tone === "removed" ? "del" : "span";
  return (
    <div className="diff-side" data-tone={tone}>
      <span className="diff-number">{line.number}</span>
      <Text>
        {start}
        {middle && <mark>{middle}</mark>}
        {end}
      </Text>
    </div>
  );
}
