import { call, planId } from "./client";

/** What is served, and as whom. Another plan is another load of the page. */
export const session = {
  top: "",
  first: "",
  plans: [] as string[],
  titles: {} as Record<string, string>,
  actor: { name: "", agent: false },
};

export async function openSession() {
  Object.assign(session, await call<typeof session>("plans"));
}

export const currentPlan = () => planId || session.first;

/** The name under which the browser keeps something for this plan. */
export const keyFor = (what: string) => JSON.stringify([what, session.top, currentPlan()]);
