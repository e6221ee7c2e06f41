import { byId, fill, h } from "../../static/dom.js";
import { secret } from "./secret.js";

const PATIENCE = 60_000; // milliseconds; the server itself waits half of this for its database
export const RETRY = 3000;
const MOST_KEPT_ALIVE = 10_000; // characters; a browser carries only a small request past a reload

/** A GET, or with a body a POST. An error's `status` is 0 if no answer came. */
export async function ask(path, body) {
  const sent = body && JSON.stringify(body);
  let status = 0;
  let cause = "the server cannot be reached";
  try {
    const response = await fetch(`review/api/${path}`, {
      method: body ? "POST" : "GET",
      headers: { Authorization: `Bearer ${secret()}`, "Content-Type": "application/json" },
      body: sent,
      keepalive: sent?.length < MOST_KEPT_ALIVE,
      signal: AbortSignal.timeout(PATIENCE),
      redirect: "error",
    });
    const reply = await response.json();
    if (response.ok) return reply;
    [status, cause] = [response.status, reply.error];
  } catch {
    // Neither silence nor a proxy's own page says that anything was saved.
  }
  if (status === 401) dispatchEvent(new Event("locked"));
  throw Object.assign(new Error(cause), { status });
}

/** Whether asking again may help. */
export const isOutage = ({ status }) => status === 0 || status >= 500;

/** Show what went wrong, with a way to try again if there is one. With no message, clear it. */
export function trouble(message, again) {
  const shown = byId("trouble");
  if (message && shown.firstChild?.firstChild.data === message) return; // or it is read out again
  const button = again && h("button", { class: "link", onclick: () => (trouble(), again()) }, "Try again");
  fill(shown, message && h("p", { class: "notice error" }, message, " ", button));
}

/** Changes on their way to the server: one at a time, in order, and each until it is answered. */
class Outbox {
  #waiting = [];
  #wake = () => {};
  #refused = false; // a change was turned down, and the reviewer has made none since
  #typing = false;
  #used = false;
  #stuck = false;
  drained = Promise.resolve();

  get isEmpty() {
    return !this.#waiting.length;
  }

  get isSaved() {
    return this.isEmpty && !this.#typing;
  }

  get wasRefused() {
    return this.#refused;
  }

  /** Something has been typed that is about to be sent. */
  set typing(value) {
    this.#typing = value;
    this.#show();
  }

  /** Resolves to the reply, or to null if the server turned the change down. */
  send(path, body) {
    return new Promise((resolve) => {
      if (this.#waiting.push({ path, body, resolve }) === 1) this.drained = this.#drain();
      else this.#wake();
    });
  }

  async #drain() {
    [this.#used, this.#refused] = [true, false];
    trouble();
    this.#show();
    while (this.#waiting.length) {
      const { path, body, resolve } = this.#waiting[0];
      let reply = null;
      try {
        reply = await ask(path, body);
        if (this.#stuck && !this.#refused) trouble();
      } catch (error) {
        if (isOutage(error)) {
          this.#stuck = true;
          this.#show();
          trouble(`Not saved: ${error.message}. Keep this tab open, and it will go on trying.`, () => this.#wake());
          await new Promise((wake) => setTimeout((this.#wake = wake), RETRY));
          continue;
        }
        // Those that were made on top of it fail too, but its own cause is the one to show.
        if (!this.#refused || this.#stuck) trouble(`Not saved: ${error.message}.`);
        this.#refused = true;
      }
      this.#stuck = false;
      this.#waiting.shift();
      this.#show();
      resolve(reply);
    }
  }

  #show() {
    let state = this.#used ? "Saved" : "";
    if (!this.isSaved) state = "Saving…";
    if (this.#stuck || this.#refused) state = "Not saved";
    byId("saving").textContent = byId("saving").dataset.state = state;
  }
}

export const outbox = new Outbox();

addEventListener("beforeunload", (event) => outbox.isSaved || event.preventDefault());
