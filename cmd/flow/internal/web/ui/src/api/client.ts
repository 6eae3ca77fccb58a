import { t } from "../i18n";
import type { Failure } from "./types";

const address = new URL(location.href);
export const planId = address.searchParams.get("plan") ?? "";

// The token leaves the address bar, where a screenshot or a bookmark would keep it.
const token = address.searchParams.get("token") ?? localStorage.getItem("token") ?? "";
try {
  localStorage.setItem("token", token);
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
} catch {
  // With no room to keep it, a reload needs it where it is.
}

/** A Refusal is the server's no. It may come with a result, such as the draft that was kept. */
export class Refusal extends Error {
  constructor(
    readonly failure: Failure,
    readonly result?: unknown,
  ) {
    super(failure.message);
  }
}

export function failureOf(error: unknown): Failure {
  if (error instanceof Refusal) return error.failure;
  return { code: "offline", message: t("The server cannot be reached"), hint: t("Check that flow serve is still running.") };
}

export async function send(route: string, body?: string, signal?: AbortSignal): Promise<Response> {
  const url = new URL(`/api/${route}`, location.href);
  url.searchParams.set("plan", planId);
  const response = await fetch(url, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${token}` },
    body,
    signal,
  });
  // Another tab has been given a restarted server's address. That server may be for another repository.
  if (response.status === 401 && address.searchParams.get("token") === null && (localStorage.getItem("token") ?? token) !== token)
    location.reload();
  return response;
}

export function unwrap(reply: string): unknown {
  const { result, error } = JSON.parse(reply) as { result?: unknown; error?: Failure };
  if (error) throw new Refusal(error, result);
  return result;
}

export async function call<T>(route: string, body?: object): Promise<T> {
  const response = await send(route, body && JSON.stringify(body));
  return unwrap(await response.text()) as T;
}
