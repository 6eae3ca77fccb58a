import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

interface Props extends ComponentProps<"button"> {
  icon?: LucideIcon;
  /** Names a button that has only an icon. */
  label?: string;
  look?: "primary" | "quiet" | "danger";
  busy?: boolean;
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
      {...rest}
    >
      {Icon && <Icon className={busy ? "spin" : undefined} />}
      {children}
    </button>
  );
}
