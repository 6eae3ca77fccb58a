import type { Gate } from "../api/types";

const and = "M3 3h7a7 7 0 0 1 0 14H3z";
const or = "M3 3c7 0 11 2 14 7-3 5-7 7-14 7 3-4 3-10 0-14z";
const xor = "M5 3c6 0 9 2 12 7-3 5-6 7-12 7 3-4 3-10 0-14zM1.5 3c3 4 3 10 0 14";
const bubble = "M17 10a2 2 0 1 0 4 0 2 2 0 1 0-4 0";

const outlines: Record<Gate, string> = {
  if: "M11 2l8 8-8 8-8-8z",
  not: `M4 3l13 7-13 7z${bubble}`,
  and,
  or,
  xor,
  nand: and + bubble,
  nor: or + bubble,
  xnor: xor + bubble,
};

/** The symbol that a circuit diagram has for a gate. */
export function GateSymbol({ gate }: { gate: Gate }) {
  return (
    <svg className="gate-symbol" viewBox="0 0 22 20" aria-hidden>
      <path d={outlines[gate]} />
    </svg>
  );
}
