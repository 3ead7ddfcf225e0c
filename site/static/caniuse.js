"use strict";

const MOST_LISTED = 60;
const LINE = RELEASES.filter((release) => release.shown);
const NEEDS = [...ITEMS, ...PROBES.map(({ id }) => `probe:${id}`)];
const lookup = byId("lookup");
const asked = new URLSearchParams(location.search);
const ticked = new Set([...asked.getAll("uses"), ...asked.getAll("probe").map((id) => `probe:${id}`)]);

const probeOf = (need) => PROBES.find(({ id }) => `probe:${id}` === need);

function stateOf(need, release) {
  if (kindOf(need) === "probe") {
    const { css, label } = probeOf(need).cells[release.index];
    return { css, text: label, listed: label !== "unsupported" };
  }
  const facts = factsOf(need, release);
  if (!facts) return { css: "not-run", text: "unknown", listed: true };
  const css = !facts.usable ? "unsupported" : facts.hidden || facts.experimental ? "changed" : "pass";
  return { css, text: facts.rejected ? "absent" : facts.text, listed: !facts.rejected };
}

function toggle(need) {
  if (!ticked.delete(need)) ticked.add(need);
  for (const box of document.querySelectorAll("#items input")) box.checked = ticked.has(box.value);
  answer();
}

function listItem(need) {
  const runs = grouped(LINE, (release) => stateOf(need, release).text).map((run) => ({ run, ...stateOf(need, run[0]) }));
  const said = ({ run, text }) => span(names(run)) + (text && ` (${text})`);
  const box = el("input", { type: "checkbox", value: need, checked: ticked.has(need), change: () => toggle(need) });
  const url = kindOf(need) === "probe" ? probeUrl(probeOf(need)) : itemUrl(need);
  return el(
    "li",
    {},
    el("label", {}, box, " ", el("code", {}, need)),
    el("a", { class: "aside", href: url, "aria-label": `link to ${need}` }, "link"),
    el(
      "div",
      { class: "strip", "aria-hidden": true },
      runs.map((part) => el("span", { class: part.css, style: `flex-grow:${part.run.length}`, title: said(part) })),
    ),
    el("p", { class: "muted" }, runs.filter(({ listed }) => listed).map(said).join(" · ")),
  );
}

function search() {
  const { q, kind } = Object.fromEntries(new FormData(lookup));
  const terms = q.toLowerCase().split(/\s+/).filter(Boolean);
  const found = NEEDS.filter((need) => (!kind || kindOf(need) === kind) && terms.every((term) => need.toLowerCase().includes(term)));
  if (terms.length) found.sort((one, other) => one.length - other.length);
  const strips = LINE.length ? ` Strips run from ${LINE[0].name} on the left to ${LINE.at(-1).name}.` : "";
  byId("found").textContent = `${counted(found.length, "item")}${found.length > MOST_LISTED ? `; the first ${MOST_LISTED} are shown` : ""}.${strips}`;
  byId("items").replaceChildren(...found.slice(0, MOST_LISTED).map(listItem));
  rememberAll();
}

const uses = () => [...ticked].filter((need) => kindOf(need) !== "probe");
const probeIds = () => [...ticked].filter((need) => kindOf(need) === "probe").map((need) => need.slice("probe:".length));

function rememberAll() {
  remember([...new FormData(lookup), ...uses().map((need) => ["uses", need]), ...probeIds().map((id) => ["probe", id])]);
}

function verdict() {
  const strange = [...ticked].filter((need) => !NEEDS.includes(need));
  if (strange.length) return [el("p", {}, `No measured release has ${strange.join(", ")}. Remove it to see an answer.`)];
  const { range, newest, conflict, excluded } = assess([...uses(), ...probeIds().map((id) => `probe:${id}`)]);
  if (!newest) {
    const entry = ({ need, range }) => el("li", {}, el("code", {}, need), el("span", { class: "muted" }, `met by ${range || "no release"}`));
    return [el("p", {}, el("strong", {}, "No measured release meets all of these together:")), el("ul", { id: "conflict" }, conflict.map(entry))];
  }
  const entry = ({ releases, reasons }) =>
    el("li", {}, span(releases), reasons.map(({ need, why }) => el("span", { class: "muted" }, `${need}: ${why}`)));
  return [
    el("p", {}, "The newest release that meets them is ", el("a", { id: "newest", href: releaseUrl(newest) }, el("strong", {}, newest.name)), "."),
    el("div", { id: "range" }, copyable(range)),
    el("p", { class: "muted" }, "A range speaks only for the releases that this site lists."),
    el("details", {}, el("summary", {}, "Why the others are excluded"), el("ul", { id: "excluded" }, excluded.map(entry))),
  ];
}

function answer() {
  const chip = (need) =>
    el("li", {}, el("button", { type: "button", "aria-label": `Remove ${need}`, click: () => toggle(need) }, "×"), " ", el("code", {}, need));
  const file = `uses = ${JSON.stringify(uses())}\nprobes = ${JSON.stringify(probeIds())}`;
  byId("answer").replaceChildren(
    ...(ticked.size
      ? [el("ul", {}, [...ticked].map(chip)), ...verdict(), el("h3", {}, "As codex-needs.toml, for codex-matrix check"), el("pre", {}, file)]
      : [el("p", { class: "muted" }, "Tick a flag, a method or a probe. The answer is an npm range, and this page's address shares it.")]),
  );
  rememberAll();
}

lookup.addEventListener("input", search);
lookup.addEventListener("submit", (event) => event.preventDefault());
restore(lookup);
search();
answer();
