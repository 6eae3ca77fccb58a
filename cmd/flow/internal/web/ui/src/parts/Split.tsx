import { ChevronLeft } from "lucide-react";
import { type ReactNode, useState } from "react";
import { t } from "../i18n";
import { go } from "../state/place";
import { Button } from "./Button";
import { useKeys } from "./useKeys";

interface Props {
  label: string;
  keys: string[];
  current: string;
  /** Where J leads, if not to the key after the current one. */
  next?: string;
  list: ReactNode;
  children: ReactNode;
}

/** A list beside the item that is open, or on a phone, one of the two. J and K move through the keys. */
export function Split({ label, keys, current, next, list, children }: Props) {
  const open = (item = current) => go({ item });
  const [listed, setListed] = useState(false);
  const at = keys.indexOf(current);
  useKeys({ j: () => open(next ?? keys[at + 1]), k: () => open(at < 0 ? keys[0] : keys[at - 1]) });
  return (
    <div className="split" data-listed={listed}>
      <div className="split-back">
        <Button look="quiet" icon={ChevronLeft} onClick={() => setListed(true)}>
          {t("Show the list ({n})", { n: keys.length })}
        </Button>
      </div>
      <nav
        className="split-list"
        aria-label={label}
        onClick={({ target }) => (target as Element).closest(".split-row") && setListed(false)}
      >
        {list}
      </nav>
      <article className="split-detail" key={current}>
        {children}
      </article>
    </div>
  );
}

const takeKeyboard = (body: HTMLElement | null) => {
  if (!document.activeElement?.matches("input, textarea")) body?.focus({ preventScroll: true });
};

/** The part of an item that scrolls. It takes the keyboard as it opens, so that Space and the arrows scroll it. */
export function DetailBody({ children }: { children: ReactNode }) {
  return (
    <div className="detail-body stack" tabIndex={-1} ref={takeKeyboard}>
      {children}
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
