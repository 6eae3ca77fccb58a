import { type ReactNode, useState } from "react";
import { t } from "../i18n";
import { Button } from "./Button";

interface Props<T> {
  items: T[];
  size: number;
  children: (item: T, index: number) => ReactNode;
}

/** Draws the start of a list that can be very long, and more of it on request. */
export function Paged<T>({ items, size, children }: Props<T>) {
  const [shown, setShown] = useState(size);
  return (
    <>
      {items.slice(0, shown).map(children)}
      {items.length > shown && (
        <div className="more">
          <Button look="quiet" onClick={() => setShown(shown * 3)}>
            {t("Show more ({n} left)", { n: items.length - shown })}
          </Button>
        </div>
      )}
    </>
  );
}
