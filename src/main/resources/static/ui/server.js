/** @import { Outcome, Problem } from "./wire.js" */
import { askForToken, currentToken } from "./token.js";

const NEEDS_A_TOKEN = ["TOKEN_REQUIRED", "INVALID_TOKEN", "ROLE_REQUIRED"];

/** @type {Problem} */
const UNREACHABLE = { status: 0, reason: "UNREACHABLE", detail: "Berth does not answer.", retryable: true };

/**
 * Sends a call, asking for a token for as long as one is wanted.
 *
 * @param {string} path relative to the page, so that a proxy may serve Berth under a prefix
 * @param {RequestInit} init
 * @returns {Promise<Outcome<Response>>}
 */
export async function send(path, init) {
  for (;;) {
    const token = currentToken();
    const headers = { ...init.headers, ...(token && { Authorization: `Bearer ${token}` }) };
    const response = await fetch(path, { ...init, headers, cache: "no-store" });
    if (response.ok) {
      return { value: response };
    }
    const problem = /** @type {Problem} */ (await response.json());
    if (!NEEDS_A_TOKEN.includes(problem.reason)) {
      return { problem };
    }
    if (token === currentToken()) {
      await askForToken(token ? problem.detail : "A viewer's token is enough. It is kept until this tab is closed.");
    }
  }
}

/**
 * A GET, or with a body a POST.
 *
 * @template T
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<Outcome<T>>}
 */
export async function call(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  try {
    const sent = await send(path, body ? post : {});
    return sent.problem ? sent : { value: /** @type {T} */ (await sent.value.json()) };
  } catch {
    return { problem: UNREACHABLE };
  }
}

/**
 * @param {"nodes" | "allocations"} collection
 * @param {string} id
 */
export const pathOf = (collection, id) => `${collection}/${encodeURIComponent(id).replace(/%3A|%2B/g, decodeURIComponent)}`;
