import { CircleAlert, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Diagnostic, Failure } from "../api/types";
import { Paged } from "./Paged";
import { Said } from "./Said";

const icons = { error: CircleAlert, warning: TriangleAlert, info: Info };

interface Props {
  tone: keyof typeof icons;
  title: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone, title, actions, children }: Props) {
  const Icon = icons[tone];
  return (
    <div className="notice" data-tone={tone} role={tone === "error" ? "alert" : "status"}>
      <Icon className="toned" />
      <div className="notice-text">
        <strong>{title}</strong>
        {children}
      </div>
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}

export function FailureNotice({ failure }: { failure?: Failure }) {
  if (!failure) return null;
  return (
    <Notice tone="error" title={<Said text={failure.message} />}>
      <p>
        <Said text={failure.hint} />
      </p>
      {failure.diagnostics?.slice(0, 5).map((d, i) => (
        <p key={i}>
          <code>
            {d.file}:{d.line}
          </code>{" "}
          <Said text={d.message} />
        </p>
      ))}
    </Notice>
  );
}

export function Diagnostics({ list, onOpen }: { list: Diagnostic[]; onOpen?: (file: string) => void }) {
  return (
    <Paged items={list} size={20}>
      {(d, i) => (
        <Notice key={i} tone={d.severity} title={<Said text={d.message} />}>
          {d.source && <pre>{d.source}</pre>}
          <p>
            <Said text={d.hint} />
          </p>
          {onOpen ? (
            <button type="button" className="link" onClick={() => onOpen(d.file)}>
              <code>
                {d.file}:{d.line}
              </code>
            </button>
          ) : (
            <code className="muted">
              {d.file}:{d.line}
            </code>
          )}
        </Notice>
      )}
    </Paged>
  );
}

/** Shows what a message has between single backticks as code. A fence stays as it was written. */
export function Ticked({ text }: { text: string }) {
  return text.split(/(?<!`)`([^`]+)`(?!`)/).map((part, i) => (i % 2 ? <code key={i}>{part}</code> : part));
}
