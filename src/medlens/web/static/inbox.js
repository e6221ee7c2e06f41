/** The list of conversations: its rows, their order, and which of them are shown. */
import { isFinal } from "./analyser.js";
import { byId, fill, h } from "./dom.js";
import { explainFailure, strings } from "./strings.js";

const OPENING = 120; // characters

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

const hasAlert = (chat) => chat.under("Read first").length > 0;
/** Some of it has not been looked through for alerts. */
const isUnchecked = (chat) =>
  !chat.isWhole || chat.under("Not checked").length > 0 || chat.notices.length > 0;

export class Inbox {
  chats = []; // in the order of arrival
  current = null;
  #buttons = new Map();
  #open;
  #failure = null;

  constructor(open) {
    this.#open = open;
    byId("order").addEventListener("input", () => {
      this.#arrange();
      byId("chats").scrollTop = 0;
    });
    byId("chats").addEventListener("keydown", (event) => this.#onKey(event));
  }

  add(chats) {
    for (const chat of chats) {
      const button = h("button", { tabindex: "-1", onclick: () => this.#open(chat) });
      h("li", {}, button);
      this.#buttons.set(chat, button);
      this.chats.push(chat);
    }
    this.show(chats);
  }

  /** Returns the conversation that takes its place in the list. */
  remove(chat) {
    const shown = this.#shown();
    const place = shown.indexOf(chat);
    this.#buttons.get(chat).parentElement.remove();
    this.#buttons.delete(chat);
    this.chats = this.chats.filter((each) => each !== chat);
    return shown[place + 1] ?? shown[place - 1] ?? this.chats[0] ?? null;
  }

  select(chat) {
    // The whole list is one stop for Tab.
    for (const [each, isCurrent] of [[this.current, false], [chat, true]]) {
      this.#buttons.get(each)?.setAttribute("aria-current", isCurrent);
      this.#buttons.get(each)?.setAttribute("tabindex", isCurrent ? 0 : -1);
    }
    this.current = chat;
    this.#arrange();
    this.#buttons.get(chat)?.parentElement.scrollIntoView({ block: "nearest" });
  }

  focus() {
    (this.#buttons.get(this.current) ?? byId("new")).focus();
  }

  show(chats, failure = this.#failure) {
    this.#failure = failure;
    for (const chat of chats) if (this.#buttons.has(chat)) fill(this.#buttons.get(chat), rowOf(chat));
    this.#arrange();
  }

  /** A filter keeps every alert, and everything that may hold one. */
  #shown() {
    const kind = byId("wants").value;
    const isKept = (chat) => chat === this.current || hasAlert(chat) || isUnchecked(chat);
    const wants = (chat) => chat.reply?.requests.some((request) => request.kind === kind);
    const shown = this.chats.filter((chat) => !kind || isKept(chat) || wants(chat));
    const rank = (chat) => (hasAlert(chat) ? 0 : isUnchecked(chat) ? 1 : 2);
    return byId("alerts-first").checked ? shown.sort((one, other) => rank(one) - rank(other)) : shown;
  }

  #arrange() {
    const list = byId("chats");
    const focused = document.activeElement;
    const rows = new Set(this.#shown().map((chat) => this.#buttons.get(chat).parentElement));
    for (const row of [...list.children]) if (!rows.has(row)) row.remove();
    let next = list.firstElementChild;
    for (const row of rows) {
      if (row === next) next = row.nextElementSibling;
      else list.insertBefore(row, next);
    }
    if (focused !== document.activeElement) focused.focus({ preventScroll: true }); // its row moved
    fill(byId("tally"), this.#tally(rows.size));
  }

  #tally(shown) {
    const all = this.chats.length;
    const waiting = this.chats.filter((chat) => !chat.isWhole && !isFinal(chat)).length;
    const alerts = this.chats.filter(hasAlert).length;
    const cause = waiting > 0 && this.#failure && explainFailure(this.#failure, strings.en);
    return [
      count(all, "conversation"),
      alerts > 0 && `, ${alerts} with an alert`,
      waiting > 0 && `, ${waiting} not analysed yet`,
      ". ",
      shown < all && `Showing ${shown}: the filter keeps alerts, and whatever was not checked.`,
      waiting > 1 && h("progress", { max: all, value: all - waiting, "aria-label": "Analysed" }),
      cause && h("p", { class: "notice error" }, `${cause} medlens keeps trying.`),
    ];
  }

  #onKey(event) {
    const shown = this.#shown();
    const place = shown.indexOf(this.current);
    const wanted = { ArrowUp: place - 1, ArrowDown: place + 1, Home: 0, End: shown.length - 1 }[event.key];
    if (wanted === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (!shown[wanted]) return;
    this.#open(shown[wanted], { staysInList: true });
    this.focus();
  }
}

function rowOf(chat) {
  const badge = (text, kind = "") => h("span", { class: `badge ${kind}` }, text);
  const [alert, ...moreAlerts] = chat.under("Read first");
  const complaint = complaintOf(chat);
  const opening = chat.messages.find(({ role }) => role === "patient")?.text.slice(0, OPENING);
  return [
    h("span", { class: "name", translate: "no" }, chat.title || "Untitled"),
    alert &&
      h("span", { class: "alert", translate: "no" }, h("span", { class: "visually-hidden" }, "Alert: "), alert.text),
    h("span", { class: complaint ? "line" : "line unread", translate: "no" }, complaint || opening),
    h(
      "span",
      { class: "row" },
      moreAlerts.length > 0 && badge(`+${count(moreAlerts.length, "alert")}`, "danger"),
      chat.under("Wants").map(({ name }) => badge(name)),
      chat.under("Allergies").length > 0 && badge("Allergy", "danger"),
      chat.under("Not checked").length > 0 && badge("Not checked", "warn"),
      chat.notices.length > 0 && badge("See notice", "warn"),
      !chat.isWhole && badge(chat.reply ? "Incomplete" : "Not analysed", "warn"),
      chat.draft.trim() && badge("Draft"),
    ),
  ];
}

/** The main complaint, which keeps its heading where it is no present problem. */
function complaintOf(chat) {
  if (!chat.reply) return "";
  const { findings, subject, view } = chat.reply;
  const items = view.glance.flatMap((line) => line.items);
  const main = items.find((item) => findings[item.finding]?.importance === 1) ?? chat.under("Problems")[0];
  if (!main) return "";
  const details = main.details.length ? ` (${main.details.join(", ")})` : "";
  const heading = main.heading !== "Problems" && main.heading;
  const whose = main.heading !== "Others" && subject?.text;
  return [whose, heading, main.name + details].filter(Boolean).join(": ");
}
