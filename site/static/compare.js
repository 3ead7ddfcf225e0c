"use strict";

const pair = byId("pair");
const COMPARABLE = RELEASES.filter((release) => release.measured).reverse();

function sectionOf(key, title, changes) {
  const entry = ({ name, detail, url }) =>
    el("li", {}, el("a", { href: url }, name.includes(":") ? el("code", {}, name) : name), " ", el("span", { class: "muted" }, detail));
  return el(
    "details",
    { class: `change ${key}`, "data-section": key, open: changes.length <= 40 && key !== "not_compared" },
    el("summary", {}, `${title} `, el("span", { class: "count" }, changes.length)),
    el("ul", {}, changes.map(entry)),
  );
}

function compare(notice = "") {
  const [from, to] = [pair.elements.from, pair.elements.to].map((field) => findRelease(field.value));
  const dead = [from, to].find((release) => release.startFailure);
  if (dead) {
    byId("summary").replaceChildren(`Codex ${dead.name} does not start: ${dead.startFailure}`);
    byId("differences").replaceChildren();
    return remember([...new FormData(pair)]);
  }
  const changes = [...probeChanges(from, to), ...surfaceChanges(from, to)];
  const sections = Object.entries(MATRIX.sections)
    .map(([key, title]) => [key, title, changes.filter(({ section }) => section === key)])
    .filter(([, , own]) => own.length);
  const unknown = unknownBetween(from, to);
  const [older, newer] = [from, to].sort((one, other) => one.index - other.index);
  byId("summary").replaceChildren(
    notice,
    "From ",
    el("a", { href: releaseUrl(from) }, from.name),
    " to ",
    el("a", { href: releaseUrl(to) }, to.name),
    changes.length ? ". " : ": no difference was measured. ",
    el("a", { href: `https://github.com/openai/codex/compare/rust-v${older.name}...rust-v${newer.name}` }, "Upstream changes"),
  );
  byId("differences").replaceChildren(
    ...sections.map((section) => sectionOf(...section)),
    el("p", { id: "unknown", class: "muted" }, unknown.length > 0 && `Unknown on one side, so not compared: ${unknown.join(", ")}.`),
  );
  remember([...new FormData(pair)]);
}

if (NEWEST) {
  const asked = new URLSearchParams(location.search);
  const defaults = { from: COMPARABLE.find(({ stable, index }) => stable && index < NEWEST.index) ?? NEWEST, to: NEWEST };
  let notice = "";
  for (const side of ["from", "to"]) {
    const release = findRelease(asked.get(side) ?? "");
    if (asked.get(side) && !release?.measured) notice += `There are no results for ${asked.get(side)}, so another release is shown. `;
    pair.elements[side].append(...COMPARABLE.map(({ name }) => el("option", {}, name)));
    pair.elements[side].value = (release?.measured ? release : defaults[side]).name;
  }
  pair.addEventListener("input", () => compare());
  byId("swap").addEventListener("click", () => {
    const { from, to } = pair.elements;
    [from.value, to.value] = [to.value, from.value];
    compare();
  });
  compare(notice);
} else {
  pair.hidden = true;
  byId("summary").textContent = "There are no results to compare yet.";
}
