// The server holds all state. This file shows it, always as text, and sends each step.
import { drawHistory, percent } from "./chart.js";

const KEYS = [..."1234567890"];
const POLL_MS = 700;
const FAILED = {
  choose: "Rows are drawn at random, because choosing failed",
  refit: "The model could not be fitted",
  model: "The model was not saved",
  predictions: "The predictions were not made",
};
const OFFLINE = "The server does not answer. Your answers are safe: run harness label again and open its new address.";

let state = null;
let sought = null; // a row opened from the search or the review, shown in place of the queue's
let marked = 0; // the choice that Enter takes
let sending = false, offline = false, downloading = false;
let sent = 0; // a poll that began before a step must not overwrite its result
let failure = "";

const $ = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const fold = (name) => name.normalize("NFKC").toLowerCase().trim().replace(/\s+/g, " ");
const shownRow = () => sought ?? state?.row;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function say(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

function note(id, text) {
  say(id, text);
  $(id).hidden = !text;
}

// Draws only when the data has changed, and keeps the keyboard's place.
const drawn = new Map();
function redraw(id, data, draw) {
  const signature = JSON.stringify(data), parent = $(id);
  if (drawn.get(id) === signature) return;
  drawn.set(id, signature);
  const focused = [...parent.children].indexOf(document.activeElement);
  draw(parent);
  parent.children[focused]?.focus();
}

async function call(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, options).catch(() => null);
  offline = !response || response.status === 403;
  if (offline) throw new Error("");
  const result = await response.json();
  if (!response.ok) throw new Error(result.error);
  return result;
}

async function refresh() {
  const before = sent, fresh = await call("state").catch(() => null);
  if (fresh && before === sent && !sending) state = fresh;
  render();
}

// A key pressed while a step is on its way is dropped: it would label a row that nobody has seen.
async function send(path, fields = {}, then = () => {}) {
  if (sending || !state) return;
  sending = true;
  try {
    state = await call(path, { revision: state.revision, ...fields });
    failure = "";
    then();
  } catch (error) {
    failure = error.message;
    state = await call("state").catch(() => state);
  }
  sending = false;
  sent += 1;
  render();
  if ($("query").value) search();
}

function answer(label) {
  if (!shownRow()) return;
  send("answer", { row: shownRow().id, label, sought: Boolean(sought) }, () => {
    sought = null;
    marked = 0;
    $("typed").value = "";
  });
}

function skip() {
  if (sought) {
    sought = null;
    render();
  } else if (state?.row) send("skip", { row: state.row.id });
}

function undo() {
  if (state?.last) send("undo", {}, () => (sought = null));
}

async function open(id) {
  sought = await call(`rows/${id}`).catch(() => null);
  render();
  $("document").focus();
}

async function search() {
  const query = $("query").value;
  const found = await call(`search?q=${encodeURIComponent(query)}`).catch(() => null);
  if (!found || query !== $("query").value) return;
  const more = found.total > found.rows.length ? `; the first ${found.rows.length} are shown` : "";
  say("found-count", query.trim() ? `${count(found.total)} found${more}` : "");
  listRows("found", found.rows, (row) => `${row.place} · ${row.label ?? "no label"}`);
}

function listRows(id, rows, caption) {
  const button = (row) => element("button", { onclick: () => open(row.id) },
    element("span", { dir: "auto" }, row.text), element("span", { className: "quiet" }, caption(row)));
  redraw(id, rows, (list) => list.replaceChildren(...rows.map(button)));
}

function choices() {
  const typed = fold($("typed").value);
  const all = state.classes.map(({ name }, position) => ({ name, key: KEYS[position] }));
  if (!typed) return all;
  const rank = ({ name }) => (fold(name) === typed ? 0 : fold(name).startsWith(typed) ? 1 : 2);
  const found = all
    .filter(({ name }) => typed.split(" ").every((word) => fold(name).includes(word)))
    .map(({ name }) => ({ name }))
    .sort((a, b) => rank(a) - rank(b));
  const fresh = { name: $("typed").value.trim(), fresh: true }, best = found.length ? rank(found[0]) : 2;
  if (best === 0) return found;
  // Few classes have keys, so "urgent" typed beside "not urgent" is most likely a new one.
  return best === 2 && all.length <= KEYS.length ? [fresh, ...found] : [...found, fresh];
}

function renderChoices() {
  const offered = choices(), typing = Boolean($("typed").value.trim()), disabled = !shownRow();
  const button = ({ name, key, fresh }, position) => element("button",
    { disabled, className: typing && position === marked ? "marked" : "", onclick: (event) => event.detail < 2 && answer(name) },
    key ? element("kbd", {}, key) : "", fresh ? "New class: " : "", element("bdi", {}, name));
  const many = state.classes.length > KEYS.length;
  say("typed-name", many ? `Find one of ${state.classes.length} classes, or make one` : "Find or make a class");
  redraw("choices", [offered, typing && marked, disabled], (list) => {
    list.replaceChildren(...offered.map(button));
    list.querySelector(".marked")?.scrollIntoView({ block: "nearest" });
  });
}

function renderDocument() {
  const row = shownRow(), { last } = state;
  const waiting = state.started
    ? "No rows are left to offer. Save the model, or search for a row."
    : "Reading the collection and choosing the first rows. With an encoder, a large file takes some minutes…";
  const text = row ? row.text + (row.cut ? `\n\n[${count(row.cut)} more characters]` : "") : waiting;
  redraw("document", [row?.id, text], (box) => {
    box.textContent = text;
    box.scrollTop = 0;
    box.classList.toggle("waiting", !row);
  });
  say("place", row ? row.place + (row.label ? ` · labelled ${row.label}` : "") : "");
  $("welcome").hidden = state.classes.length > 0 || !row;
  say("skip-name", sought ? "Back" : "Skip");
  $("skip").disabled = !row;
  $("undo").disabled = !last;
  const verbs = { answer: "saved as", skip: "skipped", class: "added", rename: "renamed or merged to" };
  say("last", last ? `Last step: ${verbs[last.kind]} ${last.name}` : "");
}

function renderFigures() {
  const { fit, classes } = state, accuracy = fit?.accuracy, recalls = new Map(fit?.recalls);
  say("busy", state.doing === "refit" ? "updating…" : "");
  say("accuracy", accuracy ? percent(accuracy.value) : "");
  say("interval", accuracy ? `90% interval: ${percent(accuracy.low)} to ${percent(accuracy.high)}` : "");
  say("basis", fit?.basis ?? "The first model comes when two classes have labels.");
  note("plateau", fit?.plateau ?? "");
  redraw("chart", fit?.history ?? [], (svg) => drawHistory(svg, fit?.history ?? []));
  const recall = (rate) => (rate ? `${percent(rate.value)} (${[rate.low, rate.high].map((end) => Math.round(100 * end)).join("–")})` : "–");
  const lines = classes.map(({ key, name, count: labels }) => [name, count(labels), recall(recalls.get(key))]);
  say("class-count", classes.length > 1 ? count(classes.length) : "");
  const line = (cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, element("bdi", {}, cell))));
  redraw("classes", lines, (body) => body.replaceChildren(...lines.map(line)));
  $("edit").disabled = !classes.length;
  $("review").hidden = !fit?.doubtful.length;
  listRows("doubtful", fit?.doubtful ?? [], (row) => `Labelled ${row.label}; the other labels suggest ${row.predicted}`);
}

function renderExports() {
  const { wanted, saved } = state, ready = state.classes.filter((each) => each.count).length > 1;
  say("model-name", wanted.includes("model") ? "Fitting and saving…" : "Save model");
  say("predictions-name", wanted.includes("predictions") ? "Predicting…" : "Download predictions");
  $("model").disabled = $("predictions").disabled = !ready;
  note("saved", saved ? `Saved ${saved.path}, fitted on ${count(saved.labels)} labels.` : "");
  if (downloading && !wanted.includes("predictions")) {
    downloading = false;
    if (!state.errors.predictions) element("a", { href: "predictions.csv", download: "" }).click();
  }
}

function render() {
  const errors = Object.entries(state?.errors ?? {}).map(([task, cause]) => `${FAILED[task]}: ${cause}`);
  note("error", offline ? OFFLINE : [failure, ...errors].filter(Boolean).join("\n"));
  if (!state) return;
  document.title = `${state.file} · labelling`;
  say("file", state.file);
  const skipped = state.skipped ? `, ${count(state.skipped)} skipped` : "";
  say("progress", `${count(state.labelled)} of ${count(state.rows)} different rows labelled${skipped}`);
  $("lost").hidden = !state.lost.length;
  say("lost-title", `Answers left out because their row is gone or has changed: ${count(state.lost.length)}`);
  say("lost-list", `In ${state.answers_file}: ${state.lost.join("; ")}`);
  renderDocument();
  renderChoices();
  renderFigures();
  renderExports();
}

function editClass(renaming) {
  say("editor-title", renaming ? "Rename or merge" : "Add a class");
  $("old-field").hidden = $("merge-hint").hidden = !renaming;
  for (const id of ["old", "names"]) {
    $(id).replaceChildren(...(renaming ? state.classes : []).map(({ name }) => new Option(name, name)));
  }
  $("new").value = "";
  $("editor").showModal();
}

$("editor-form").onsubmit = (event) => {
  event.preventDefault();
  $("editor").close();
  if ($("old-field").hidden) send("class", { name: $("new").value });
  else send("rename", { old: $("old").value, new: $("new").value });
};
$("cancel").onclick = () => $("editor").close();
$("add").onclick = () => editClass(false);
$("edit").onclick = () => editClass(true);
$("skip").onclick = skip;
$("undo").onclick = undo;
$("model").onclick = () => send("export/model");
$("predictions").onclick = () => send("export/predictions", {}, () => (downloading = true));
$("query").oninput = search;
$("query").onkeydown = (event) => {
  if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
  event.preventDefault();
  $("found").firstElementChild?.focus();
};
$("typed").oninput = () => {
  marked = 0;
  render();
};
$("typed").onkeydown = (event) => {
  if (!state || event.isComposing || !$("typed").value.trim()) return;
  const offered = choices(), move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Enter") answer((offered[marked] ?? offered[0]).name);
  if (move) {
    event.preventDefault();
    marked = (marked + move + offered.length) % offered.length;
    render();
  }
};

document.onkeydown = (event) => {
  if (!state || event.ctrlKey || event.metaKey || event.altKey || $("editor").open) return;
  if (event.key === "Escape") {
    $("typed").value = "";
    $("document").focus();
    render();
  }
  const key = event.key.toLowerCase(), chosen = state.classes[KEYS.indexOf(key)];
  // The class box keeps the focus, or the next name's letters would skip and undo. Digits work while it is empty.
  const digitIsKey = event.target === $("typed") && !$("typed").value && !state.classes.some(({ name }) => /^\d/.test(name));
  if (event.target.matches("input") && !(chosen && digitIsKey)) return;
  const shortcuts = { s: skip, u: undo, f: () => $("query").select(), "/": () => $("typed").focus(),
    m: () => $("model").click(), d: () => $("predictions").click() };
  const action = chosen ? () => answer(chosen.name) : shortcuts[key];
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) action();
};

await refresh();
if (state && !state.classes.length) $("typed").focus();
for (;;) {
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  await refresh();
}
