// Text from documents only ever becomes text nodes. Offsets count code points, as the API's do.

const PAUSE_MS = 80; // after a key, before asking
const REACH = 20000; // characters of a document shown on either side of an answer at first
const $ = (id) => document.getElementById(id);
let asking = new AbortController();
let timer;
let shown;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

async function get(route, parameters, signal) {
  const response = await fetch(`/api/${route}?${new URLSearchParams(parameters)}`, { signal });
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

function report(error) {
  if (error.name === "AbortError") return;
  $("status").textContent = error instanceof TypeError ? "The server cannot be reached." : error.message;
}

// The characters as nodes, with those from start to end wrapped.
function split(characters, start, end, wrap) {
  const [from, to] = [start, end].map((at) => Math.min(Math.max(at, 0), characters.length));
  if (from === to) return [characters.join("")];
  return [characters.slice(0, from).join(""), wrap(characters.slice(from, to), from), characters.slice(to).join("")];
}

const marked = (characters, start, end) => split(characters, start, end, (part) => element("mark", "", part.join("")));

function card(found) {
  const details = [found.location, found.file, found.date].filter(Boolean).map((part) => ` · ${part}`);
  const source = element("span", "source", element("b", "", found.title || found.document_id), ...details);
  if (found.stale) source.append(element("span", "stale", " · stale: the file has changed, and could not be read again"));
  const passage = element("span", "passage", ...marked([...found.passage], found.start ?? 0, found.end ?? 0));
  const button = element("button", "result", passage, source);
  if (found.text) {
    const confidence = element("span", "confidence", `${Math.round(100 * found.confidence)}% confidence`);
    button.prepend(element("span", "headline", element("span", "answer", found.text), confidence));
  }
  button.type = "button";
  passage.dir = "auto";
  button.addEventListener("click", () => view(found, REACH, REACH).catch(report));
  return element("li", "", button);
}

async function ask() {
  clearTimeout(timer);
  asking.abort();
  const { signal } = (asking = new AbortController());
  const parameters = { q: $("question").value.trim(), ...($("scope").value && { in: $("scope").value }) };
  let [found, status] = [[], ""];
  try {
    if (parameters.q) {
      found = (await get("ask", parameters, signal)).answers;
      status = found.length === 1 ? `Answer: ${found[0].text}` : `${found.length} answers, best first`;
    }
    if (parameters.q && !found.length) {
      found = (await get("search", parameters, signal)).hits;
      status = found.length ? "No confident answer. These passages come closest." : "No answer, and no passage has these words.";
    }
  } catch (error) {
    if (!signal.aborted) show([]);
    return report(error);
  }
  if (signal.aborted) return;
  $("status").textContent = status;
  show(found);
}

// The keyboard may have moved into the results while the answer was on its way, and must keep its place.
function show(found) {
  if (shown === (shown = JSON.stringify(found))) return;
  const cards = () => [...document.querySelectorAll(".result")];
  const at = cards().indexOf(document.activeElement);
  $("results").replaceChildren(...found.map(card));
  if (at >= 0) (cards()[at] ?? $("question")).focus();
}

async function view(found, before, after, scroll = true) {
  const start = Math.max(0, found.passage_offset - before);
  const length = Math.min(1e6, found.passage_offset + after - start);
  const stored = await get("document", { id: found.document_id, start, length });
  const nodes = [];
  let offset = stored.start;
  for (const section of stored.sections) {
    const characters = [...section.text];
    const at = found.passage_offset - offset;
    const near = (part, from) =>
      element("span", "near", ...marked(part, at - from + (found.start ?? 0), at - from + (found.end ?? 0)));
    if (section.location) nodes.push(element("h3", "", section.location));
    nodes.push(element("div", "", ...split(characters, at, at + [...found.passage].length, near)));
    offset += characters.length;
  }
  $("viewer-title").textContent = stored.title || stored.id;
  $("text").replaceChildren(...nodes);
  const page = /\.pdf$/i.test(stored.id) && /^page (\d+)/.exec(found.location);
  $("original").hidden = !stored.original;
  $("original").textContent = page ? `Open the PDF at page ${page[1]}` : "Download the original";
  $("original").href = `/api/original?${new URLSearchParams({ id: stored.id })}${page ? `#page=${page[1]}` : ""}`;
  $("earlier").hidden = stored.start === 0;
  $("later").hidden = !stored.more;
  $("earlier").onclick = () => view(found, before + 5 * REACH, after, false).catch(report);
  $("later").onclick = () => view(found, before, after + 5 * REACH, false).catch(report);
  if (!$("viewer").open) $("viewer").showModal();
  if (scroll) ($("text").querySelector("mark") ?? $("text").querySelector(".near"))?.scrollIntoView({ block: "center" });
}

async function describe() {
  const { documents, folders } = await get("info", {});
  $("holdings").textContent = `${documents.toLocaleString()} document${documents === 1 ? "" : "s"}, offline`;
  const [scope, chosen] = [$("scope"), $("scope").value];
  if ([...scope.options].slice(1).map((option) => option.value).join("\n") === folders.join("\n")) return;
  scope.replaceChildren(scope.options[0], ...folders.map((folder) => new Option(folder, folder)));
  scope.value = folders.includes(chosen) ? chosen : "";
}

$("question").addEventListener("input", () => {
  clearTimeout(timer);
  asking.abort();
  timer = setTimeout(ask, PAUSE_MS);
});
$("form").addEventListener("submit", (event) => {
  event.preventDefault();
  ask();
});
$("scope").addEventListener("change", ask);
$("close").addEventListener("click", () => $("viewer").close());
$("question").addEventListener("focus", () => describe().catch(report));
document.addEventListener("keydown", (event) => {
  if ($("viewer").open || event.target === $("scope") || event.isComposing) return;
  const stops = [$("question"), ...document.querySelectorAll(".result")];
  const at = stops.indexOf(document.activeElement);
  const next = { ArrowDown: at + 1, ArrowUp: at - 1, Escape: at ? 0 : -1, "/": at ? 0 : -1 }[event.key];
  if (!stops[next]) return;
  event.preventDefault();
  stops[next].focus();
});
describe().catch(report);
