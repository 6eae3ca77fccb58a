import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Ticked } from "./Notice";

export function Empty({
  icon: Icon,
  title,
  text,
  children,
}: {
  icon: LucideIcon;
  title: string;
  text: string;
  children?: ReactNode;
}) {
  return (
    <div className="empty">
      <Icon />
      <h2>{title}</h2>
      <p>
        <Ticked text={text} />
      </p>
      {children}
    </div>
  );
}
