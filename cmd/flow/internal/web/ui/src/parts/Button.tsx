import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps, MouseEvent } from "react";

interface Props extends ComponentProps<"button"> {
  icon?: LucideIcon;
  /** Names a button that has only an icon. */
  label?: string;
  look?: "primary" | "quiet" | "danger";
  busy?: boolean;
}

// The second click of a double click could land on the next draft's button.
function onlyFirst(event: MouseEvent) {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}

export function Button({ icon, label, look, busy, children, ...rest }: Props) {
  const Icon = busy ? LoaderCircle : icon;
  return (
    <button
      type="button"
      className={children ? "button" : "button square"}
      data-look={look ?? (children ? "plain" : "quiet")}
      aria-label={label}
      title={label}
      aria-busy={busy}
      onClickCapture={look === "primary" ? onlyFirst : undefined}
      {...rest}
    >
      {Icon && <Icon className={busy ? "spin" : undefined} />}
      {children}
    </button>
  );
}
