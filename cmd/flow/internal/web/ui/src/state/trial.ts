import { create } from "zustand";

/** One thing that a gate reads: a step's output, or a field of it. */
export interface Operand {
  step: string;
  field: string;
}

/** What was typed for each operand, by its key. */
export const useTrial = create<Record<string, string>>(() => ({}));

export const operandKey = ({ step, field }: Operand) => JSON.stringify([step, field]);

/** What is not JSON is meant as text. */
function valueOf(typed: string): unknown {
  try {
    return JSON.parse(typed);
  } catch {
    return typed;
  }
}

function withField(output: unknown, [name, ...rest]: string[], value: unknown): unknown {
  if (name === undefined) return value;
  const fields: Record<string, unknown> = typeof output === "object" ? { ...output } : {};
  return { ...fields, [name]: withField(fields[name], rest, value) };
}

export function outputsOf(trial: Record<string, string>): Record<string, unknown> {
  const outputs = new Map<string, unknown>();
  for (const key of Object.keys(trial).sort()) {
    const [step, field] = JSON.parse(key) as [string, string];
    if (trial[key]) outputs.set(step, withField(outputs.get(step), field ? field.split(".") : [], valueOf(trial[key])));
  }
  return Object.fromEntries(outputs);
}
