// Calls the endpoints of actions.py.

export const ROOT_URL = new URL("..", import.meta.url);

const TIMEOUT_SECONDS = 20;
const HTTP_ERROR_MESSAGES = { 401: "log in again", 413: "the text is far too long" };

/** `type` is the name of the server's exception class, or "ConnectionError". */
export class EndpointError extends Error {
  constructor(message, type = "ConnectionError") {
    super(message);
    this.type = type;
  }

  /** Whether the same request may succeed later. */
  get isTransient() {
    return ["ConnectionError", "ServerBusyError"].includes(this.type);
  }
}

export async function callEndpoint(action, request = {}) {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), 1000 * TIMEOUT_SECONDS);
  let response, body;
  try {
    response = await fetch(new URL(`gradio_api/run/${action}`, ROOT_URL), {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ data: [JSON.stringify(request, replaceLoneSurrogates)] }),
      signal: controller.signal,
    });
    body = response.ok && (await response.json());
  } catch {
    const cause = controller.signal.aborted
      ? `the server did not respond within ${TIMEOUT_SECONDS} seconds`
      : "the server cannot be reached";
    throw new EndpointError(`${cause}; press Translate to try again`);
  } finally {
    clearTimeout(timer);
  }
  if (!response.ok) {
    throw new EndpointError(
      HTTP_ERROR_MESSAGES[response.status] ?? `server error ${response.status}`,
    );
  }
  const result = JSON.parse(body.data[0]);
  if (result.error) throw new EndpointError(result.error, result.error_type);
  return result;
}

const replaceLoneSurrogates = (_, value) =>
  typeof value === "string" ? value.toWellFormed() : value;

/** Shares one call among identical requests, until `clear`. Failures are not cached. */
export class ResponseCache {
  #responses = new Map();

  constructor(action, capacity) {
    Object.assign(this, { action, capacity });
  }

  get(request) {
    const key = JSON.stringify(request);
    if (!this.#responses.has(key)) {
      if (this.#responses.size >= this.capacity) this.clear();
      const response = callEndpoint(this.action, request);
      response.catch(() => this.#responses.delete(key));
      this.#responses.set(key, response);
    }
    return this.#responses.get(key);
  }

  clear() {
    this.#responses.clear();
  }
}
