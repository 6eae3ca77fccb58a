import { Check, ChevronDown, type LucideIcon } from "lucide-react";
import { type KeyboardEvent, useRef, useState } from "react";
import { Button } from "./Button";

interface Choice {
  name: string;
  detail?: string;
  chosen?: boolean;
  choose: () => void;
}

interface Props {
  icon?: LucideIcon;
  label: string;
  text?: string;
  choices: Choice[];
  onOpen?: () => void;
}

export function Menu({ icon, label, text, choices, onOpen }: Props) {
  const [open, setOpen] = useState(false);
  const opener = useRef<HTMLButtonElement>(null);
  const close = () => {
    setOpen(false);
    opener.current?.focus();
  };
  function onKeyDown(event: KeyboardEvent) {
    const items = [...event.currentTarget.querySelectorAll<HTMLElement>("[role=menuitem]")];
    const at = items.indexOf(event.target as HTMLElement);
    if (event.key === "ArrowDown") items[(at + 1) % items.length]?.focus();
    else if (event.key === "ArrowUp") items.at(Math.max(at, 0) - 1)?.focus();
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  }
  return (
    <div
      className="menu"
      onKeyDown={open ? onKeyDown : undefined}
      onBlur={(event) => {
        if (!event.currentTarget.contains(event.relatedTarget)) setOpen(false);
      }}
    >
      <Button
        ref={opener}
        icon={icon}
        look="quiet"
        label={label}
        aria-haspopup="menu"
        aria-expanded={open}
        onClick={() => {
          if (!open) onOpen?.();
          setOpen(!open);
        }}
      >
        {text && (
          <>
            <span className="clip">{text}</span>
            <ChevronDown />
          </>
        )}
      </Button>
      {open && (
        // Safari does not focus a button that is clicked, and the blur would close the menu before the click.
        <div className="popup" role="menu" onMouseDown={(event) => event.preventDefault()}>
          {choices.map(({ name, detail, chosen, choose }, i) => (
            <button
              key={`${name} ${detail ?? ""}`}
              type="button"
              role="menuitem"
              autoFocus={i === 0}
              aria-current={chosen}
              onClick={() => {
                close();
                choose();
              }}
            >
              <span className="clip grow">{name}</span>
              {detail && <code className="clip muted">{detail}</code>}
              <Check visibility={chosen ? undefined : "hidden"} />
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
