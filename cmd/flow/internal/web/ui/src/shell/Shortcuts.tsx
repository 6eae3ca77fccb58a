import { type Message, t } from "../i18n";
import { Dialog } from "../parts/Dialog";

const mod = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl";

const shortcuts: [Message, string[]][] = [
  ["Switch view", ["`", "1 – 6"]],
  ["Find a step", ["/"]],
  ["Go to the next step, and open it", ["Tab", "Enter"]],
  ["Move the selected step", ["← ↑ ↓ →"]],
  ["Add a step", ["N"]],
  ["Delete the selected step or edge", ["Delete"]],
  ["Zoom in, zoom out, fit", ["+", "−", "0"]],
  ["Undo", [`${mod} Z`]],
  ["Redo", [`${mod} Shift Z`]],
  ["Review and commit", [`${mod} S`]],
  ["Next or previous item in a list", ["J", "K"]],
  ["Approve and commit", ["Shift A"]],
  ["Give a reason, and reject", ["R", "Enter"]],
  ["Close", ["Esc"]],
];

export function Shortcuts({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title={t("Keyboard shortcuts")} onClose={onClose}>
      <dl className="shortcuts">
        {shortcuts.map(([name, keys]) => (
          <div key={name}>
            <dt>{t(name)}</dt>
            <dd>
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
