import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps, MouseEvent } from "react";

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
      {...rest}
    >
      {Icon && <Icon className={busy ? "spin" : undefined} />}
      {children}
    </button>
  );
}
