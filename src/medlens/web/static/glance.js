/** The open conversation at a glance: its lines, their sources, and what may be missing. */
import { isFinal } from "./analyser.js";
import { byId, fill, h } from "./dom.js";
import { count } from "./inbox.js";
import { explainFailure, strings } from "./strings.js";

const AROUND = 140; // characters of a source, on each side of its words
const MOST_SOURCES = 5;
const SENTENCE_END = /[.!?]\s|\n/g;

export class Glance {
  #chat = null;
  #reply; // the one that is drawn
  #goTo;
  #retry;

  constructor({ goTo, retry }) {
    this.#goTo = goTo;
    this.#retry = retry;
    byId("copy").addEventListener("click", () => this.#copy());
  }

  show(chat, outage) {
    const hadFocus = byId("glance").contains(document.activeElement);
    fill(byId("glance-name"), `: ${chat.title || "Untitled"}`);
    fill(byId("caveats"), this.#caveats(chat, chat.failure ?? outage));
    // A chart note must not be made from part of a conversation.
    byId("copy").disabled = !(chat.isWhole && chat.reply?.summary);
    if (chat !== this.#chat || chat.reply !== this.#reply) {
      [this.#chat, this.#reply] = [chat, chat.reply];
      fill(byId("findings"), this.#lines(chat));
      fill(byId("copied"));
      byId("by-hand").hidden = true;
    }
    if (hadFocus && !byId("glance").contains(document.activeElement)) {
      byId("glance").focus({ preventScroll: true });
    }
  }

  #caveats(chat, failure) {
    const notices = chat.notices.map((notice) => h("p", { class: "notice" }, notice));
    if (chat.isWhole) return notices;
    const lack = chat.isOutdated
      ? "Out of date: a message has changed since this was made."
      : `Incomplete: ${count(chat.messages.length - chat.read.length, "message")} not analysed.`;
    if (!failure) return [h("p", { class: "notice" }, h("span", { class: "spinner" }), lack), notices];
    const cause = `${lack} ${explainFailure(failure, strings.en)} `;
    const retry = h("button", { class: "link", onclick: this.#retry }, "Try now");
    const error = h("p", { class: "notice error" }, cause, !isFinal(chat) && "medlens keeps trying. ", retry);
    return [error, notices];
  }

  #lines({ reply, read }) {
    if (!reply) return null;
    if (!reply.view.glance.length) return h("p", { class: "aside" }, "Nothing was found. Read the messages.");
    const lines = reply.view.glance.map((line) => this.#line(line, read));
    const folded = reply.view.glance.filter((_, number) => lines[number].hidden);
    const named = folded.map(({ heading, items }) => `${heading} (${items.length})`);
    const parts = lines.filter((line) => line.hidden).flatMap((line) => [line, ...line.querySelectorAll(".item")]);
    return [h("dl", {}, lines), unfolder(parts, `More: ${named.join(", ")}`)];
  }

  #line({ heading, items }, messages) {
    const source = h("div", { class: "source", hidden: true });
    const toggle = (button, { places }) => {
      const opens = button.ariaExpanded !== "true";
      for (const each of buttons) each.ariaExpanded = opens && each === button;
      source.hidden = !opens;
      const quoted = (place) => {
        const onclick = ({ currentTarget }) => this.#goTo(messages[place.message], place, currentTarget);
        const attributes = { title: "Show in the conversation", translate: "no", onclick };
        return h("button", attributes, excerpt(messages, place));
      };
      fill(source, opens && places.slice(0, MOST_SOURCES).map(quoted));
      if (opens) source.scrollIntoView({ block: "nearest" });
    };
    const buttons = items.map((item) =>
      h(
        "button",
        {
          class: "item",
          hidden: !item.shown,
          translate: "no",
          "aria-expanded": "false",
          onclick: ({ currentTarget }) => toggle(currentTarget, item),
        },
        item.name && h("b", {}, item.name),
        item.text.slice(item.name.length),
      ),
    );
    const folded = buttons.filter((button) => button.hidden);
    const isFolded = folded.length === items.length;
    const more = !isFolded && unfolder(folded, `+${folded.length} more`);
    const said = h("dd", {}, h("div", { class: "items" }, buttons, more), source);
    return h("div", { "data-heading": heading, hidden: isFolded }, h("dt", {}, heading), said);
  }

  async #copy() {
    const chat = this.#chat;
    const text = [chat.reply.summary, ...chat.notices].join("\n");
    try {
      await navigator.clipboard.writeText(text);
      if (chat === this.#chat) fill(byId("copied"), "Copied");
    } catch {
      // A page that came over plain HTTP has no clipboard.
      if (chat !== this.#chat) return;
      Object.assign(byId("by-hand"), { hidden: false, value: text }).focus();
      byId("by-hand").select();
      fill(byId("copied"), "Not copied: press Ctrl+C");
    }
  }
}

/** A button that shows what the summary has no room for, and then makes way. */
function unfolder(folded, name) {
  const onclick = ({ currentTarget }) => {
    for (const each of folded) each.hidden = false;
    folded.find((each) => each.matches("button")).focus();
    currentTarget.remove();
  };
  return folded.length > 0 && h("button", { class: "more", onclick }, name);
}

/** The sentence that holds some words, with the question before it or the answer after it. */
function excerpt(messages, { message, start, end }) {
  const said = (role, ...words) => h("span", {}, role === "doctor" ? "Doctor: " : "Patient: ", words);
  const { role, text } = messages[message];
  const [before, after] = [text.slice(0, start), text.slice(end)];
  const lead = before.split(SENTENCE_END).at(-1);
  const stop = after.search(SENTENCE_END);
  const rest = stop < 0 ? after : after.slice(0, stop + 1);
  const own = said(role, tail(lead), h("b", {}, head(text.slice(start, end), 3 * AROUND)), head(rest));
  const [earlier, later] = [messages[message - 1], messages[message + 1]];
  if (role === "doctor") return [own, later?.role === "patient" && said(later.role, head(later.text))];
  return [earlier?.role === "doctor" && start < AROUND && said(earlier.role, tail(earlier.text)), own];
}

// Both cut between words, where half of a number would be another number.
const head = (text, most = AROUND) =>
  text.length > most ? `${text.slice(0, most).replace(/\S*$/, "")}…` : text;
const tail = (text) => (text.length > AROUND ? `…${text.slice(-AROUND).replace(/^\S*/, "")}` : text);
