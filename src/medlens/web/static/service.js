const PATIENCE = 20_000; // milliseconds, and more for a large body

// Told by their status alone, since a proxy in front of the service answers these too, in HTML.
const CODES = { 413: "too-large", 429: "busy", 500: "failed" };

/** Why a request failed. `kind` names a line in strings.js, and `code` one in problems.js. */
export class Failure extends Error {
  constructor(kind, message = "", status = 0, code = CODES[status]) {
    super(message);
    this.kind = kind;
    this.status = status;
    this.code = code;
  }
}

/** Requests for one purpose, of which only the newest is ever answered. */
export class Latest {
  #current = null;

  cancel() {
    this.#current?.abort();
    this.#current = null;
  }

  /** Post `body` (an object or a File) after `delay`, and call back unless something overtook it. */
  post(endpoint, path, body, { done, failed, delay = 0 }) {
    this.cancel();
    const own = (this.#current = new AbortController());
    setTimeout(async () => {
      if (own !== this.#current) return;
      try {
        const reply = await post(endpoint, path, body, own);
        if (own === this.#current) done(reply);
      } catch (error) {
        if (own === this.#current) failed(error instanceof Failure ? error : new Failure("garbled"));
      }
    }, delay);
  }
}

async function post(endpoint, path, body, controller) {
  const isFile = body instanceof File;
  const content = isFile ? body : JSON.stringify(body);
  const headers = isFile
    ? { "Content-Type": "application/octet-stream", "X-File-Name": ending(body.name) }
    : { "Content-Type": "application/json" };
  const patience = PATIENCE + (isFile ? 120_000 : content.length / 20);
  const timer = setTimeout(() => controller.abort(), patience);
  let response, text;
  try {
    response = await fetch(`${endpoint.replace(/\/?$/, "/")}v1/${path}`, {
      method: "POST",
      headers,
      body: content,
      signal: controller.signal,
      mode: "same-origin", // a mistyped endpoint must not send the text to another site
      redirect: "manual",
      cache: "no-store",
    });
    text = await response.text();
  } catch {
    throw new Failure(controller.signal.aborted ? "late" : "unreachable");
  } finally {
    clearTimeout(timer);
  }
  if (response.type === "opaqueredirect" || [401, 403].includes(response.status)) {
    throw new Failure("signedOut");
  }
  const isJson = response.headers.get("Content-Type")?.includes("json");
  const reply = response.status in CODES && !isJson ? {} : JSON.parse(text);
  if (!response.ok) throw new Failure("refused", reply.error, response.status, reply.code);
  return reply;
}

// The rest of a file's name often is the patient's.
const ending = (name) => name.match(/\.[a-z]{1,7}$/i)?.[0] ?? "";
