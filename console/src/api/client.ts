import type { ErrorReply, Fault, Routes } from "./types";

export class ApiError extends Error {
  constructor(
    /** 0 if nothing answered. */
    readonly status: number,
    readonly fault: Fault,
  ) {
    super(fault.message);
  }
}

export function faultOf(error: unknown): Fault {
  if (error instanceof ApiError) return error.fault;
  return { type: "Error", message: error instanceof Error ? error.message : String(error), solution: "" };
}

const tokenKey = "millrace.token";

/** Takes the token itself, or a link that holds it. */
export function rememberToken(text: string): void {
  const token = /[?#&]token=([^&#\s]+)/.exec(text)?.[1];
  localStorage.setItem(tokenKey, token ? decodeURIComponent(token) : text.trim());
}

/** Moves the token out of the address, so that it stays out of bookmarks and shared screens. */
export function takeTokenFromAddress(): boolean {
  if (!/[?#&]token=/.test(location.href)) return false;
  rememberToken(location.href);
  history.replaceState(null, "", location.pathname + (location.hash.startsWith("#/") ? location.hash : ""));
  return true;
}

type Arguments<Route extends keyof Routes> = Routes[Route]["request"] extends undefined
  ? []
  : [request: Routes[Route]["request"]];

export async function call<Route extends keyof Routes>(
  route: Route,
  ...[request]: Arguments<Route>
): Promise<Routes[Route]["reply"]> {
  const [method, path = ""] = route.split(" ");
  // A header cannot hold what this drops, and no token does.
  const token = (localStorage.getItem(tokenKey) ?? "").replace(/[^ -~]/g, "");
  const headers = { Authorization: `Bearer ${token}`, ...(request && { "Content-Type": "application/json" }) };
  const response = await fetch(path, { method, headers, body: request && JSON.stringify(request) }).catch(() => {
    const solution = "Check that it is still running.";
    throw new ApiError(0, { type: "No Connection", message: "Millrace does not answer", solution });
  });
  if (response.ok) return (await response.json()) as Routes[Route]["reply"];
  const reply = (await response.json().catch(() => ({}))) as Partial<ErrorReply>;
  const fallback = { type: `HTTP ${response.status}`, message: response.statusText, solution: "" };
  throw new ApiError(response.status, reply.error?.message ? reply.error : fallback);
}
