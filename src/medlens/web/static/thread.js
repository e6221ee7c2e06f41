/** The open conversation's messages, each of which can be corrected in place, and its draft. */
import { SHOWN } from "./analyser.js";
import { byId, fill, h } from "./dom.js";
import "./medlens.js";
import { Failure, Latest } from "./service.js";

const NAMES = { patient: "Patient", doctor: "Doctor" };
const TYPING_PAUSE = 300; // milliseconds

export class Thread {
  #chat = null;
  #asPatient = false;
  #bubbles = new Map(); // by message
  #preview = null;
  #previewing = new Latest();
  #marking = { skim: false, hide: "", threshold: null };
  #corrected;

  constructor(corrected) {
    this.#corrected = corrected;
  }

  /** With new elements, so that nothing which one chat asked for can be shown in another. */
  open(chat, asPatient) {
    [this.#chat, this.#asPatient, this.#preview] = [chat, asPatient, null];
    this.#previewing.cancel();
    this.#bubbles.clear();
    fill(byId("messages"));
    fill(byId("preview"));
  }

  show(marking, outage) {
    this.#marking = marking;
    const { messages, failure } = this.#chat;
    const present = new Set(messages);
    for (const [message, bubble] of this.#bubbles) {
      if (present.has(message)) continue;
      bubble.remove();
      this.#bubbles.delete(message);
    }
    let next = byId("messages").firstElementChild;
    messages.forEach((message, number) => {
      if (this.#bubbles.has(message)) next = next.nextElementSibling;
      else byId("messages").insertBefore(this.#bubble(message), next);
      this.#update(message, number, failure ?? outage);
    });
    this.showDraft();
  }

  showDraft() {
    const { draft, author, messages } = this.#chat;
    const isShown = Boolean(draft.trim()) && author === "patient" && !this.#asPatient;
    byId("preview").hidden = !isShown;
    byId("no-messages").hidden = isShown || messages.length > 0;
    const wanted = isShown ? JSON.stringify([draft, this.#marking.threshold]) : null;
    if (wanted !== (this.#preview?.wanted ?? null)) {
      this.#previewing.cancel();
      this.#preview = isShown ? { wanted, element: this.#previewOf(draft) } : null;
      const author = h("span", { class: "author" }, "Draft, not in the glance yet");
      fill(byId("preview"), isShown && [author, this.#preview.element]);
    }
    if (this.#preview) this.#mark(this.#preview.element);
  }

  /** Returns false if that message has since been corrected or removed. */
  reveal(message, { start, end }) {
    const text = this.#bubbles.get(message)?.querySelector("medlens-text");
    text?.reveal(start, end);
    return Boolean(text);
  }

  #previewOf(text) {
    const element = h("medlens-text", {}, text);
    this.#previewing.post("./", "conversation", { text, threshold: this.#marking.threshold, ...SHOWN }, {
      delay: TYPING_PAUSE,
      done: (reply) => {
        const [only, other] = reply.messages;
        if (!other && only.text !== text) throw new Failure("garbled");
        element.result = other ? reply : { ...only, offsets: reply.offsets, view: reply.view.messages[0] };
      },
      failed: (failure) => element.fail(failure),
    });
    return element;
  }

  #mark(element) {
    element.toggleAttribute("skim", this.#marking.skim);
    element.setAttribute("hide", this.#marking.hide);
  }

  #bubble(message) {
    const isOwn = this.#asPatient === (message.role === "patient");
    const bubble = h("li", { class: isOwn ? "message own" : "message", "data-role": message.role });
    this.#bubbles.set(message, bubble);
    return fill(bubble, this.#content(message));
  }

  #content(message) {
    const { role, text } = message;
    if (this.#asPatient) {
      const explained = h("medlens-text", { job: "explain", endpoint: "./", bare: true }, text);
      const plain = h("p", { class: "plain", dir: "auto", translate: "no" }, text);
      return [h("span", { class: "author" }, NAMES[role]), role === "doctor" ? explained : plain];
    }
    if (message.edit) return this.#editor(message);
    const edit = h("button", { class: "link", onclick: () => this.#setEdit(message, { role, text }) }, "Edit");
    return [h("span", { class: "author" }, NAMES[role], edit), h("medlens-text", {}, text)];
  }

  #update(message, number, failure) {
    const bubble = this.#bubbles.get(message);
    const element = bubble.querySelector("medlens-text");
    if (this.#asPatient || !element) return;
    bubble.querySelector("button").ariaLabel = `Edit message ${number + 1}`;
    this.#mark(element);
    if (message.result && element.result !== message.result) element.result = message.result;
    else if (!message.result && failure) element.fail(failure);
    else if (!message.result) element.result = null;
  }

  #setEdit(message, edit) {
    message.edit = edit;
    const bubble = fill(this.#bubbles.get(message), this.#content(message));
    this.#update(message, this.#chat.messages.indexOf(message), this.#chat.failure);
    bubble.querySelector("textarea, button").focus();
    if (edit) bubble.scrollIntoView({ block: "nearest" });
  }

  /** What is typed is kept with the message, and so outlasts a visit to another conversation. */
  #editor(message) {
    const { edit } = message;
    const isChanged = () => edit.role !== message.role || edit.text !== message.text;
    const replace = (others) => {
      const number = this.#chat.messages.indexOf(message);
      this.#chat.replace(message, others);
      this.#corrected(this.#chat);
      (this.#bubbles.get(this.#chat.messages[number])?.querySelector("button") ?? byId("thread")).focus();
    };
    const remove = () => confirm("Remove this message?") && replace([]);
    const cancel = () => {
      if (edit.text === message.text || confirm("Discard your change?")) this.#setEdit(message, null);
    };
    const choice = (role) =>
      h("label", {}, h("input", { type: "radio", name: "role", value: role, checked: role === edit.role }), NAMES[role]);
    const box = h("textarea", { rows: 4, "aria-label": "Corrected text", spellcheck: "false", dir: "auto" });
    box.value = edit.text;
    box.addEventListener("input", () => (edit.text = box.value));
    submitOnEnter(box);
    const listeners = {
      oninput: ({ currentTarget }) => (edit.role = currentTarget.elements.role.value),
      onkeydown: (event) => {
        if (event.key !== "Escape" || event.isComposing) return;
        event.stopPropagation();
        cancel();
      },
      onsubmit: (event) => {
        event.preventDefault();
        if (!edit.text.trim()) remove();
        else if (isChanged()) replace([edit]);
        else this.#setEdit(message, null);
      },
    };
    return h(
      "form",
      { class: "stack", autocomplete: "off", ...listeners },
      box,
      h(
        "div",
        { class: "row" },
        h("fieldset", { class: "segmented", "aria-label": "Who wrote it" }, Object.keys(NAMES).map(choice)),
        h("button", { class: "button primary" }, "Save"),
        h("button", { class: "button quiet", type: "button", onclick: cancel }, "Cancel"),
        h("button", { class: "button quiet push", type: "button", onclick: remove }, "Remove"),
      ),
    );
  }
}

/** Shift+Enter starts a new line. */
export function submitOnEnter(box) {
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    box.form.requestSubmit();
  });
}
