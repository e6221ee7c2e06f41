/** The doctor's page: joins the list, the glance and the messages to the controls around them. */
import { Analyser } from "./analyser.js";
import { Chat } from "./chat.js";
import { byId, fill, h } from "./dom.js";
import { conversations } from "./examples.js";
import { Glance } from "./glance.js";
import { acceptFiles } from "./inbox-files.js";
import { Inbox } from "./inbox.js";
import phrases from "./phrases.js";
import { submitOnEnter, Thread } from "./thread.js";

const CATEGORIES = [
  "problem", "allergy", "medication", "dose", "procedure",
  "measurement", "anatomy", "time", "severity", "background",
];
const SENSITIVITIES = ["lowest", "lower", "low", "standard", "high", "higher", "highest"];
const SLIDING_PAUSE = 120; // milliseconds

const inbox = new Inbox(open);
const analyser = new Analyser(inbox, show);
const thread = new Thread(changed);
const glance = new Glance({ goTo, retry });
let started = 0;
let cameFrom = null; // the source in the glance that led to the messages

const asPatient = () => byId("as-patient").checked;
const hasWork = () => inbox.chats.some((chat) => chat.hasWork);

function open(chat, { staysInList = false } = {}) {
  if (inbox.current) inbox.current.scrolled = byId("thread").scrollTop;
  document.body.classList.toggle("as-patient", asPatient());
  if (!staysInList) document.body.classList.toggle("in-case", Boolean(chat));
  inbox.select(chat);
  thread.open(chat, asPatient());
  byId("none").hidden = Boolean(chat);
  byId("case").hidden = !chat;
  if (chat) {
    byId("title").value = chat.title;
    byId("draft").value = chat.draft;
    setAuthor(chat.author);
    show([chat]);
    byId("thread").scrollTop = chat.scrolled;
    byId("glance").scrollTop = byId("panes").scrollTop = 0;
    // On a phone, the list has just made way for it.
    if (!staysInList && !asPatient() && !byId("inbox").offsetParent) {
      byId("glance").focus({ preventScroll: true });
      scrollTo(0, 0);
    }
  }
  analyser.run();
}

function show(chats) {
  inbox.show(chats, analyser.failure);
  const chat = inbox.current;
  // One that is waiting its turn still has an outage to tell of.
  if (!chat || (chat.isWhole && !chats.includes(chat))) return;
  const unticked = byId("categories").querySelectorAll("input:not(:checked)");
  const hide = [...unticked].map((box) => box.value).join(" ");
  byId("held-back").hidden = !hide && analyser.sensitivity >= 0;
  glance.show(chat, analyser.failure);
  thread.show({ skim: byId("skim").checked, hide, threshold: analyser.threshold }, analyser.failure);
}

function changed(chat) {
  show([chat]);
  analyser.run();
}

function retry() {
  Object.assign(inbox.current, { failure: null, attempts: 0 });
  analyser.failure = null;
  changed(inbox.current);
}

function goTo(message, place, source) {
  if (thread.reveal(message, place)) cameFrom = source;
}

function setAuthor(role) {
  inbox.current.author = byId("composer").elements.author.value = role;
  byId("draft").placeholder = role === "patient" ? "Type or paste a message or a transcript" : "Write your reply";
}

function scrollToEnd() {
  byId("thread").scrollTop = byId("thread").scrollHeight;
}

function startExamples() {
  const examples = conversations.map((messages, number) => new Chat(`Made-up example ${number + 1}`, messages));
  for (const chat of examples) chat.isExample = true;
  inbox.add(examples);
  open(examples[0], { staysInList: true });
}

function arrived(chats) {
  inbox.add(chats);
  // The doctor may have gone on working while the file was read, or turned the screen round.
  const isTyping = document.activeElement.matches("#case :is(textarea, #title)") && document.activeElement.value;
  if (isTyping || asPatient()) analyser.run();
  else open(chats[0], { staysInList: chats.length > 1 });
  // Made-up patients must not be mixed with real ones.
  const isSpare = (chat) => chat.isExample && !chat.hasWork && chat !== inbox.current;
  for (const chat of inbox.chats.filter(isSpare)) inbox.remove(chat);
  inbox.show([]);
}

function applyMarking() {
  analyser.sensitivity = byId("sensitivity").valueAsNumber;
  const name = SENSITIVITIES[analyser.sensitivity + 3];
  byId("sensitivity").setAttribute("aria-valuetext", name);
  fill(byId("sensitivity-name"), name);
  show([inbox.current]);
  analyser.run(SLIDING_PAUSE);
}

const on = (id, type, listener) => byId(id).addEventListener(type, listener);

on("new", "click", () => {
  const chat = new Chat(`Conversation ${++started}`);
  inbox.add([chat]);
  open(chat);
  byId("draft").focus();
});
on("examples", "click", () => {
  startExamples();
  inbox.focus();
});
on("back", "click", () => {
  document.body.classList.remove("in-case");
  inbox.focus();
});
on("close", "click", () => {
  if (inbox.current.hasWork && !confirm("Close this conversation? Its messages are not stored anywhere.")) return;
  document.body.classList.remove("in-case");
  open(inbox.remove(inbox.current), { staysInList: true });
  inbox.focus();
});
on("title", "input", ({ target }) => {
  Object.assign(inbox.current, { title: target.value, isExample: false });
  show([inbox.current]);
});
on("as-patient", "change", () => open(inbox.current));

on("filters", "input", applyMarking);
on("show-all", "click", () => {
  for (const box of byId("categories").elements) box.checked = true;
  byId("sensitivity").value = Math.max(0, analyser.sensitivity);
  applyMarking();
  byId("thread").focus({ preventScroll: true });
});

on("composer", "input", () => {
  const chat = inbox.current;
  const hadDraft = Boolean(chat.draft.trim());
  chat.draft = byId("draft").value;
  setAuthor(byId("composer").elements.author.value);
  if (hadDraft !== Boolean(chat.draft.trim())) inbox.show([chat]);
  thread.showDraft();
  scrollToEnd();
});
on("preview", "medlens-settled", () => document.activeElement === byId("draft") && scrollToEnd());
on("composer", "submit", (event) => {
  event.preventDefault();
  const chat = inbox.current;
  byId("draft").focus();
  if (!chat.draft.trim()) return;
  chat.add(chat.author, chat.draft);
  chat.draft = byId("draft").value = "";
  // Left on Doctor, it would keep the patient's next message out of the glance.
  setAuthor("patient");
  changed(chat);
  scrollToEnd();
});
submitOnEnter(byId("draft"));

on("to-glance", "click", () => byId("glance").focus());
on("to-box", "click", () => byId("draft").focus());
on("case", "keydown", ({ key, target, isComposing }) => {
  if (key !== "Escape" || isComposing || asPatient()) return;
  if (target.closest("#glance")) byId("draft").focus();
  else if (target.closest("#thread") && cameFrom?.offsetParent) cameFrom.focus();
  else byId("glance").focus();
});

// Nothing is stored, so leaving the page would lose every conversation.
addEventListener("beforeunload", (event) => hasWork() && event.preventDefault());
on("this-page", "click", (event) => event.preventDefault());
on("other-page", "click", ({ currentTarget }) => {
  currentTarget.target = hasWork() ? "_blank" : "";
});

const chip = (name) =>
  h(
    "label",
    { class: "chip", "data-category": name },
    h("input", { type: "checkbox", value: name, checked: true }),
    name[0].toUpperCase() + name.slice(1),
  );
fill(byId("categories"), CATEGORIES.map(chip));
fill(byId("model-written"), phrases.en.model_written);
acceptFiles({ arrived, isOpen: () => !asPatient() });
startExamples();
applyMarking();
