import { LoaderCircle, type LucideIcon } from "lucide-react";
import { type ComponentProps, type MouseEvent, useEffect, useLayoutEffect, useRef, useState } from "react";

interface Props extends ComponentProps<"button"> {
  icon?: LucideIcon;
  /** Names a button that has only an icon. */
  label?: string;
  look?: "primary" | "quiet" | "danger";
  busy?: boolean;
  /** Every click of a quick series counts. */
  repeats?: boolean;
}

// The second click of a double click could land on a button that has taken the first one's place.
function onlyFirst(event: MouseEvent) {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}

export function Button({ icon, label, look, busy, repeats, children, ...rest }: Props) {
  const Icon = busy ? LoaderCircle : icon;
  return (
    <button
      type="button"
      className={children ? "button" : "button square"}
      data-look={look ?? (children ? "plain" : "quiet")}
      aria-label={label}
      title={label}
      aria-busy={busy}
      onClickCapture={repeats ? undefined : onlyFirst}
      onKeyDown={(event) => !repeats && event.repeat && event.key === "Enter" && event.preventDefault()}
      {...rest}
    >
      {Icon && <Icon className={busy ? "spin" : undefined} />}
      {children}
    </button>
  );
}

const topOf = (element: Element | null): number =>
  element instanceof HTMLElement ? element.offsetTop + topOf(element.offsetParent) : 0;

/** For a live list: a button that has just come or moved takes no click, since that was aimed at what was there before. */
export function SteadyButton({ disabled, ...rest }: Props) {
  const ref = useRef<HTMLButtonElement>(null);
  const [top, setTop] = useState<number>();
  const [rested, setRested] = useState<number>();
  // eslint-disable-next-line react-hooks/exhaustive-deps -- any drawing can move it
  useLayoutEffect(() => setTop(topOf(ref.current)));
  useEffect(() => {
    const timer = setTimeout(() => setRested(top), 600);
    return () => clearTimeout(timer);
  }, [top]);
  return <Button ref={ref} disabled={disabled || top === undefined || rested !== top} {...rest} />;
}
