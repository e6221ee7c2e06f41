/** Turns dropped or chosen files into conversations, and says what could not be read. */
import { Chat } from "./chat.js";
import { byId, fill, h } from "./dom.js";
import { count } from "./inbox.js";
import { Latest } from "./service.js";
import { explainFailure, strings } from "./strings.js";

const MOST_PROBLEMS = 20;

/** `arrived` is given each file's conversations. No file is taken while `isOpen` says no. */
export function acceptFiles({ arrived, isOpen }) {
  let reading = Promise.resolve(); // one after another, so that they arrive in order

  function read(file, column = "", report = h("div")) {
    byId("files").append(fill(report, h("p", { class: "aside" }, h("span", { class: "spinner" }), `Reading ${file.name}…`)));
    document.body.classList.remove("in-case"); // on a phone, the report is beside the list
    const query = new URLSearchParams({ view: true, ...(column && { column }) });
    const ask = (done, failed) => new Latest().post("./", `turns/file?${query}`, file, { done, failed });
    const dismiss = h("button", { class: "link", type: "button", onclick: () => report.remove() }, "Dismiss");
    const succeeded = ({ results, problems }) => {
      arrived(results.map((each, number) => chatOf(each, results.length > 1 ? `${file.name} ${number + 1}` : file.name)));
      if (!problems.length) return report.remove();
      const listed = [...problems.slice(0, MOST_PROBLEMS), ...(problems.length > MOST_PROBLEMS ? ["…"] : [])];
      const lack = `${count(problems.length, "part")} of ${file.name} could not be read`;
      const details = h("details", {}, h("summary", {}, lack), listed.map((problem) => h("p", {}, problem)));
      fill(report, h("div", { class: "notice" }, details, dismiss));
    };
    const failed = (failure) => {
      const again = (column) => read(file, column, report);
      const cause = `${file.name} was not read. ${explainFailure(failure, strings.en)} `;
      const retry = h("button", { class: "link", onclick: () => again(column) }, "Try again");
      const said = failure.code === "no-column"
        ? [cause.replace("with --column", "below"), columnForm(again)]
        : [cause, ![400, 413].includes(failure.status) && [retry, " "]];
      fill(report, h("div", { class: "notice error" }, said, dismiss));
    };
    reading = reading.then(() => new Promise(ask)).then(succeeded).catch(failed);
  }

  byId("choose").addEventListener("click", () => byId("file").click());
  byId("file").addEventListener("change", ({ target }) => {
    for (const file of target.files) read(file);
    target.value = ""; // so that the same file can be chosen again
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault(); // or the browser would leave this page for the file
      document.body.classList.toggle("dropping", type === "dragover" && isOpen());
      if (type === "drop" && isOpen()) for (const file of event.dataTransfer.files) read(file);
    });
  }
}

function chatOf({ messages, document: about = {}, view }, otherwise) {
  const names = [about.patient, about.title, about.id, about.date].filter(Boolean);
  return Object.assign(new Chat(names.join(" · ") || otherwise, messages), { notices: view.notices });
}

function columnForm(chosen) {
  const name = h("input", { type: "text", required: true, "aria-label": "The column that holds the messages" });
  const onsubmit = (event) => {
    event.preventDefault();
    chosen(name.value.trim());
  };
  return h("form", { class: "row", autocomplete: "off", onsubmit }, name, h("button", { class: "button" }, "Read"));
}
