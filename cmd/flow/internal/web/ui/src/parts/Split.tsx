import type { ReactNode } from "react";
import { go } from "../state/place";
import { useKeys } from "./useKeys";

interface Props {
  label: string;
  keys: string[];
  current: string;
  list: ReactNode;
  children: ReactNode;
}

/** A list beside the item that is open. J and K move through the keys. */
export function Split({ label, keys, current, list, children }: Props) {
  const move = (by: number) => () => go({ item: keys[keys.indexOf(current) + by] ?? current });
  useKeys({ j: move(1), k: move(-1) });
  return (
    <div className="split">
      <nav className="split-list" aria-label={label}>
        {list}
      </nav>
      <article className="split-detail" key={current}>
        {children}
      </article>
    </div>
  );
}

const reveal = (row: HTMLElement | null) => {
  row?.scrollIntoView({ block: "nearest" });
};

export function SplitRow({
  item,
  current,
  title,
  children,
}: {
  item: string;
  current: string;
  title: string;
  children: ReactNode;
}) {
  return (
    <button
      type="button"
      className="split-row"
      aria-current={item === current}
      ref={item === current ? reveal : undefined}
      onClick={() => go({ item })}
    >
      <strong>{title}</strong>
      <span className="row">{children}</span>
    </button>
  );
}
