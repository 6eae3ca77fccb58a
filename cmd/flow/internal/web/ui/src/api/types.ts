// The server's JSON. Each type has a Go type of the same name, or the one that its comment names.

export type State = "waiting" | "ready" | "doing" | "blocked" | "done" | "outdated" | "skipped" | "dropped";
export const gates = ["if", "and", "or", "not", "nand", "nor", "xor", "xnor"] as const;
export type Gate = (typeof gates)[number];
export type Grade = "proven" | "checked" | "reviewed" | "claimed";
export type Change = "added" | "changed" | "removed";
export type Predicate = "falsy" | "nonEmpty";

/** web.node */
export interface Step {
  id: string;
  title: string;
  path: string;
  state: State;
  kind: string;
  gate?: Gate;
  value?: boolean;
  boxes?: number;
  ticked?: number;
  labels?: string[];
  command?: boolean;
  evidence?: Grade;
  tests_changed?: boolean;
  reason?: string;
  errors?: string[];
  change?: Change;
  held?: boolean;
}

export interface Edge {
  from: string;
  to: string;
  field?: string;
  is?: Predicate;
  part?: boolean;
  loop?: number;
  round?: number;
  change?: Change;
  /** Only in the page: the edge of a folded part that this one is drawn for. */
  standsFor?: Edge;
}

export interface Graph {
  revision: string;
  title: string;
  nodes: Step[];
  edges: Edge[];
  documents: string[];
  requirements: Requirement[];
  diagnostics: Diagnostic[];
  errors: number;
  roles: string[];
  review: Review | null;
  failed: Record<string, Failure>;
  clashes: Record<string, Clash[]>;
  notes: string[];
}

export interface Requirement {
  id: string;
  state: "met" | "open" | "unserved" | "must-not";
  text: string;
  must_not: boolean;
  steps: string[] | null;
  done: number;
  open: number;
  evidence?: Grade;
  verdict?: "accepted" | "rejected";
  reason?: string;
}

export interface Diagnostic {
  severity: "error" | "warning";
  code: string;
  file: string;
  line: number;
  message: string;
  hint: string;
  source?: string;
}

/** flow.Error */
export interface Failure {
  code: string;
  message: string;
  hint: string;
  diagnostics?: Diagnostic[];
}

/** Typing in a file's text, or in the field of a step that `key` names. */
export interface Typed {
  op: "write" | "field";
  path: string;
  key?: string;
  was: string;
  text: string;
}

export type Edit =
  | { op: "add"; step: string; title: string }
  | { op: "remove"; step: string }
  | { op: "rename"; step: string; value: string }
  | { op: "require"; text: string; value?: "must-not"; step?: string }
  | { op: "connect" | "disconnect"; step: string; from: string; field?: string; is?: Predicate }
  | { op: "set"; step: string; key: string; value: string }
  | Typed
  | { op: "choose"; path: string; key: string; value: Side };

export type Side = "mine" | "theirs" | "both";

export interface Clash {
  id: string;
  path: string;
  field?: string;
  was: string;
  mine: string;
  theirs: string;
  removed?: "mine" | "theirs";
}

export interface Confirmation {
  diff?: string;
  digest: string;
  commit?: string;
}

export interface Document {
  path: string;
  text: string;
  html: string;
  step: Facts | null;
  fields?: Field[];
}

export interface Field {
  name: string;
  text: string;
  help?: string;
  values?: string[];
  refers_to?: "step" | "requirement" | "role";
  list?: boolean;
}

export interface Facts {
  why: Reason[];
  links: number;
  causes: Reason[];
  serves: string[];
  checks: { run: string; expect?: string; tests?: number }[];
  run?: string;
  role?: string;
  watch?: string[];
  output?: unknown;
  proof?: { by?: string; at?: string; tests?: number; asked?: string };
  log?: string;
  persons_part?: PersonsPart;
}

export interface Reason {
  step: string;
  state: State;
  text: string;
  depth: number;
}

export interface Draft {
  draft: string;
  class: "progress" | "plan" | "protected";
  state: "invalid" | "pending" | "approved" | "rejected" | "stale" | "committed" | "discarded";
  message: string;
  author: string;
  agent: boolean;
  time: string;
  base: string;
  digest: string;
  files: string[];
  effects: { text: string; loosens: boolean; sets_goal?: boolean }[];
  diagnostics: Diagnostic[];
  verdicts: Verdict[];
  missing?: { role: string; why: string; tail?: string }[];
  standing?: "invalid" | "pending" | "approved" | "rejected";
  conflicts?: string[];
  awaits?: string;
  overlaps: { draft: string; author: string; files: string[] }[];
  notes?: string[];
}

export interface Review extends Draft {
  diff: string;
  must_nots: string[];
  clashes?: Clash[];
}

export interface Verdict {
  reviewer: string;
  agent: boolean;
  approve: boolean;
  message: string;
  time: string;
  started: boolean;
  advisory?: boolean;
  statement?: string;
  reply?: { author: string; text: string };
}

export interface Entry {
  id: string;
  time: string;
  author: string;
  agent: boolean;
  step?: string;
  text: string;
  state: "current" | "superseded" | "retracted" | "open" | "answered" | "settled";
  because?: string;
}

export interface Inbox {
  revision: string;
  drafts: Draft[];
  questions: Entry[];
  unconfirmed: Diagnostic[];
  /** Names the unconfirmed edits. */
  digest: string;
}

export interface Revision {
  revision: string;
  parent: string;
  time: string;
  author: string;
  agent: boolean;
  message: string;
  approvers: string[];
  files: string[];
}

export interface Cost {
  seconds: number;
  tokens: number | null;
  usd: number | null;
  partial?: boolean;
}

/** flow.Event */
export interface RunEvent {
  time: string;
  kind: string;
  step?: string;
  round?: number;
  role?: string;
  text?: string;
  cost?: Cost;
  log?: string;
  reviews?: HandOver["reviews"];
}

export interface Account {
  branch?: string;
  /** Set if the plan on that branch can be opened. */
  plan?: string;
  ending?: string;
  remedy?: string;
  last_run?: { started: string; ended: boolean; waiting?: string; cost: Cost };
  earlier_events?: number;
  blocked: Reason[];
  questions: Entry[];
  flaky: RunEvent[];
  outside: RunEvent[];
  running: boolean;
  active: RunEvent[];
  events: RunEvent[];
  spending: RunEvent[];
  total: Cost;
  undelivered: Cost;
  steps: StepAccount[];
  requirements: { id: string; steps: number; delivered: number; cost: Cost; verdict?: string; reason?: string }[];
  roles: { role: string; cost: Cost }[];
  since?: string;
  new: StepAccount[];
  weak: { step: string; evidence: Grade; tests_changed?: boolean; why: string }[];
  doubts: Remark[];
  objections: Remark[];
  follow_ups: Remark[];
  decisions: Remark[];
  reopened: Remark[];
  drafts: string[];
  next: string[];
  for_person: string[];
  persons_parts?: PersonsPart[];
  unmet: string[];
}

/** The account since some time. The digest is "" if nothing is new. */
export interface News extends Account {
  digest: string;
  stalled: boolean;
}

export interface StepAccount {
  id: string;
  title: string;
  state: State;
  rounds: number;
  cost: Cost;
  summary?: string;
  files?: string[];
}

export interface Remark {
  step?: string;
  author: string;
  text: string;
}

export interface PersonsPart {
  step: string;
  whole: boolean;
  boxes: { n: number; text: string; ticked: boolean }[];
  files?: string[];
  digest: string;
}

/** flow.Shown, with the judge's files */
export interface RequirementStory {
  id: string;
  text: string;
  digest: string;
  trace?: { kind: string; id: string; text: string; evidence?: Grade; verdict?: Judgement }[];
  files: string[];
}

/** plan.Entry, of a verdict */
export interface Judgement extends Pick<Entry, "author" | "agent" | "time" | "text"> {
  accepts?: string;
  rejects?: string;
  source?: string;
}

export interface Transcript {
  text: string;
  agent?: string;
  parts?: StoryPart[];
  earlier?: number;
}

/** agents.Part */
export interface StoryPart {
  kind: "said" | "thought" | "tool" | "error" | "printed";
  text: string;
  tool?: string;
  output?: string;
  failed?: boolean;
}

/** plan.HandOver */
export interface HandOver {
  summary?: string;
  doubts?: string[];
  follow_ups?: string[];
  reviews?: { reviewer: string; approve: boolean; text: string }[];
  files?: string[];
}

export interface Round extends HandOver {
  round: number;
  time: string;
  role: string;
  outcome: "returned" | "approved" | "finished" | "blocked" | "stopped" | "";
  text?: string;
  detail?: string;
  notes?: string[];
  logs: string[];
}

export interface StepWork {
  digest: string;
  branch?: string;
  evidence?: Grade;
  evidence_why?: string;
  commits: { commit: string; state: "merged" | "undone" | "kept" | "outside"; files: string[] }[];
  rounds: Round[];
  results: (HandOver & { entry: string; time: string; author: string; text: string })[];
  cost?: Cost;
  git_error?: string;
}

export interface StepDiff {
  diff: string;
  truncated?: boolean;
}

export interface Undone {
  commit: string;
  dependents: string[];
  notes: string[];
}
