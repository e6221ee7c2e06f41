import { byId, fill, h } from "./dom.js";
import { notes } from "./examples.js";
import "./medlens.js";
import phrases from "./phrases.js";
import { canvasOf, fetchPictures, pictureOf } from "./pictures.js";
import { causeOf, leftOut } from "./problems.js";
import { Latest } from "./service.js";
import { strings, stringsFor } from "./strings.js";

// Pasted text that is the whole source of a file. Any other markup in a note is just its text.
const FILE_SOURCE =
  /^(\{\\rtf|\{[^]*"resourceType"[^]*\}$|<(\?xml|ClinicalDocument|!doctype html|html)\b)/i;
const HAS_PAGES = /\.(pdf|jpe?g|png|tiff?|webp|gif|avif|hei[cf])$|^(application\/pdf|image\/)/i;
const UNREAD_PAGES = [{ width: 210, height: 297, turn: 0 }]; // a guess, until the file has been read
const PASSING = ["busy", "failed"]; // the refusals after which the same request may work

const request = new Latest();
const note = byId("note");
let opened = null; // { source, results, codes }; the source is the pasted text, or the File
let sayProgress = () => null; // the wait or the failure on show, in the page's present language

const say = () => stringsFor(document.body);
const notice = (kind, ...parts) => h("p", { class: `notice ${kind}` }, parts);
const isReading = () => Boolean(opened && history.state?.reading);

/** The open note stays as it is until another has been read. */
function open(source, retry = () => open(source)) {
  const read = () => explain(source, "", retry);
  show();
  report(waiting);
  if (!(source instanceof File) || ![source.name, source.type].some((it) => HAS_PAGES.test(it))) {
    return read();
  }
  // A long record or a photo takes a while to read, so its first page is shown meanwhile.
  fetchPictures(request, "./", source, UNREAD_PAGES, 0, {
    failed: read,
    done: async () => {
      read();
      const wait = sayProgress;
      const canvas = await canvasOf(pictureOf(source, UNREAD_PAGES, 0), `${say().page} 1`);
      if (wait !== sayProgress) return;
      fill(byId("opening-name"), source.name || say().yourNote);
      fill(byId("first-page"), canvas);
      show("opening");
      scrollTo(0, 0);
    },
  });
}

function openPasted() {
  const text = byId("pasted").value;
  if (text.trim()) open(FILE_SOURCE.test(text.trim()) ? new File([text], "") : text, openPasted);
  else report(() => notice("", say().nothing));
}

function openFiles(files) {
  if (files.length === 1) open(files[0]);
  else report(() => notice("error", say().oneFile));
}

function explainAgain() {
  explain(opened.source, byId("options").elements.language.value, explainAgain);
}

function explain(source, language, retry) {
  const level = byId("options").elements.level.value;
  const options = { level, ...(language && { language }), language_hint: say().language, view: true };
  const [path, body] =
    source instanceof File
      ? [`explain/file?${new URLSearchParams(options)}`, source]
      : ["explain", { text: source, ...options }];
  report(() => waiting()); // a function of its own, by which this wait is told from any other
  request.post("./", path, body, {
    done: (reply) => {
      opened = { source, results: reply.results ?? [reply], codes: reply.problem_codes ?? [] };
      report(() => null);
      if (retry === explainAgain) showNote();
      else showNewNote();
    },
    failed: (failure) => {
      show();
      report(() => failed(source, failure, retry));
      byId("progress").scrollIntoView({ block: "nearest" });
    },
  });
}

const waiting = () => h("p", { class: "aside" }, h("span", { class: "spinner" }), say().reading);

function failed(source, failure, retry) {
  const mayPass = failure.kind !== "refused" || PASSING.includes(failure.code);
  const again = h("button", { class: "link", type: "button", onclick: () => retry() }, say().retry);
  const name = source.name && [h("b", { translate: "no" }, source.name), ": "];
  return notice("error", name, `${causeOf(failure, say())} `, mayPass && again);
}

function report(saying) {
  sayProgress = saying;
  fill(byId("progress"), saying());
}

/** One of the three screens; by default, the one that this entry of the history stands for. */
function show(screen = isReading() ? "reading" : "start") {
  for (const each of ["start", "opening", "reading"]) byId(each).hidden = each !== screen;
  if (screen !== "opening") fill(byId("first-page"));
  const place = byId(screen).querySelector(".progress-place");
  if (byId("progress").previousElementSibling !== place) place.after(byId("progress"));
  byId("resume").hidden = !opened;
  // Nothing is stored, so leaving this tab would lose the note.
  byId("doctor-link").target = opened ? "_blank" : "";
}

function showNewNote() {
  const name = ({ view }, number) => `${number + 1} / ${opened.results.length} ${view.heading}`;
  fill(byId("which"), opened.results.map((each, number) => h("option", {}, name(each, number))));
  byId("several").hidden = opened.results.length < 2;
  byId("options").elements.language.value = "";
  byId("view").elements.pages.checked = true;
  showNote();
  resume();
}

function resume() {
  if (!history.state?.reading) history.pushState({ reading: true }, "");
  show();
  scrollTo(0, 0);
  byId("heading").focus({ preventScroll: true });
}

function showNote() {
  const { source, results, codes } = opened;
  const result = results[byId("which").selectedIndex];
  note.file = source instanceof File ? source : null;
  note.result = result;
  fill(byId("heading"), result.view.heading || source.name || say().yourNote);
  fill(byId("file-name"), result.view.heading && source.name);
  fill(byId("count"), `${say().underlined} ${result.terms.length}.`);
  fill(byId("problems"), leftOut(codes, say()).map((each) => notice("", each)));
  byId("view").hidden = !result.view.pages.length;
  followView();
}

function followView() {
  const asPages = !byId("view").hidden && byId("view").elements.pages.checked;
  byId("meanings").checked &&= !asPages;
  note.toggleAttribute("pages", asPages);
  note.toggleAttribute("meanings", byId("meanings").checked);
  note.toggleAttribute("enlarged", byId("enlarge").checked);
  byId("enlarge").parentElement.hidden = !asPages;
}

function speak(language) {
  document.documentElement.lang = language;
  document.title = `${say().title} · medlens`;
  byId("page-language").elements[Object.keys(strings).indexOf(language)].checked = true;
  for (const each of document.querySelectorAll("[data-say]")) fill(each, say()[each.dataset.say]);
  for (const each of document.querySelectorAll("[data-label]")) {
    each.setAttribute("aria-label", say()[each.dataset.label]);
  }
  byId("pasted").placeholder = say().placeholder;
  fill(byId("model-written"), phrases[language].model_written);
  fill(byId("not-diagnoses"), phrases[language].not_diagnoses);
  report(sayProgress);
  if (opened) showNote();
}

/** The address keeps a chosen language through a reload, with nothing stored in the browser. */
function keepLanguage() {
  const address = new URL(location);
  address.searchParams.set("lang", say().language);
  history.replaceState(history.state, "", address);
}

function giveUp() {
  request.cancel();
  report(() => null);
  show();
}

const on = (id, type, act) => byId(id).addEventListener(type, act);
on("entry", "submit", (event) => {
  event.preventDefault();
  openPasted();
});
for (const [button, input] of [["choose", "file"], ["photograph", "camera"]]) {
  on(button, "click", () => byId(input).click());
  on(input, "change", ({ target }) => {
    if (target.files.length) openFiles(target.files);
    target.value = ""; // so that the same file can be chosen again
  });
}
on("another", "click", ({ detail }) => detail < 2 && history.back());
on("resume", "click", resume);
on("cancel", "click", giveUp);
on("view", "change", followView);
on("meanings", "change", ({ target }) => {
  if (target.checked) byId("view").elements.text.checked = true; // a page has no room for them
  followView();
});
on("enlarge", "change", followView);
on("print", "click", async () => {
  await note.readyToPrint();
  print();
});
on("which", "change", showNote);
on("options", "change", explainAgain);
on("page-language", "change", ({ target }) => {
  speak(target.value);
  keepLanguage();
  addEventListener("popstate", keepLanguage);
});

addEventListener("popstate", () => {
  giveUp();
  byId(isReading() ? "heading" : "start-heading").focus({ preventScroll: true });
});
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") openFiles(event.dataTransfer.files);
  });
}
addEventListener("paste", ({ clipboardData }) => {
  // A word processor copies a picture of the text along with the text.
  if (clipboardData.files.length && !clipboardData.getData("text")) openFiles(clipboardData.files);
});

const example = ({ name, language, text }) =>
  h("button", { class: "button", lang: language, onclick: () => open(text) }, name);
fill(byId("examples"), notes.map(example));
history.replaceState(null, ""); // after a reload there is no note to go back to
const wanted = [new URLSearchParams(location.search).get("lang") ?? "", ...navigator.languages];
speak(wanted.map((tag) => tag.slice(0, 2)).find((code) => code in strings) ?? "en");
