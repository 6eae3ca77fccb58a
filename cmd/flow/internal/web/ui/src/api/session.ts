import { call, planId } from "./client";

/** What is served, and as whom. Another plan is another load of the page. */
export const session = {
  top: "",
  first: "",
  plans: [] as string[],
  titles: {} as Record<string, string>,
  actor: { name: "", agent: false },
};

let asked = false;

export async function openSession() {
  try {
    Object.assign(session, await call<typeof session>("plans"));
  } finally {
    asked = true;
  }
}

export const currentPlan = () => planId || session.first;

/** The plan on a run's branch has the id PLAN:BRANCH. */
export const currentBranch = () => (session.plans.includes(currentPlan()) ? undefined : /:([^:]+)$/.exec(currentPlan())?.[1]);

export const openBranch = (branch: string) =>
  location.assign(`/?plan=${encodeURIComponent(`${currentPlan()}:${branch}`)}#view=morning`);

/** The name under which the browser keeps something for this plan. */
export function keyFor(what: string) {
  if (!asked) throw new Error(`the store of ${what} was loaded before the plan was known`);
  return JSON.stringify([what, session.top, currentPlan()]);
}
