// The matrix and its filters. The table is drawn afresh, so that columns fold by the rows in view.
"use strict";

const LINE = RELEASES.filter((release) => release.shown).reverse();
const NARROWEST_COLUMN = 25;
const filters = byId("filters");
const table = byId("matrix");
const scroller = table.parentElement;
const aboutMe = byId("mine");
const unfolded = new Set(history.state?.unfolded);
const namesWidth = table.rows[0].cells[0].offsetWidth;
const rowHeadings = new Map(
  [...table.querySelectorAll("th[scope=row]")].map((heading) => [heading.querySelector("small").textContent, heading]),
);
let mine;
let myChoices = [];

function chosenReleases({ from, to }) {
  const [low, high] = [findRelease(from)?.index ?? 0, findRelease(to)?.index ?? Infinity].sort((a, b) => a - b);
  return LINE.filter(({ index }) => low <= index && index <= high);
}

function chosenProbes({ q, area, kind, status }, releases) {
  const terms = q.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = ({ id, behaviour, keywords, symptoms, upstream }) => {
    const text = [id, behaviour, keywords, ...symptoms, ...upstream].join(" ").toLowerCase();
    return terms.every((term) => text.includes(term)) || symptoms.some((symptom) => q.includes(symptom));
  };
  const hasStatus = ({ cells }) =>
    status === "open"
      ? cells[releases[0].index].state === "fail"
      : releases.some(({ index }) => (status === "stale" ? cells[index].stale : cells[index].word === status));
  return PROBES.filter(
    (probe) =>
      matches(probe) &&
      (!area || probe.area === area) &&
      (!kind || probe.kind === kind) &&
      (!status || hasStatus(probe)),
  ).sort((one, other) => (one.area > other.area) - (one.area < other.area));
}

function heading(column, position) {
  const [release] = column;
  const all = span(names(column).reverse());
  const unfold = () => {
    for (const { name } of column) unfolded.add(name);
    draw();
    table.querySelector(`thead a[href="${releaseUrl(release)}"]`).focus();
  };
  const more = `+${column.length - 1}`;
  return el(
    "th",
    { role: "columnheader", scope: "col", class: release === mine && "mine" },
    el("a", { href: releaseUrl(release), title: all, tabindex: position ? -1 : 0 }, release.name),
    column.length > 1 &&
      el(
        "button",
        { class: "fold", tabindex: -1, title: `Unfold ${all}`, "aria-label": `${more}: unfold ${all}`, click: unfold },
        more,
      ),
  );
}

function row(probe, columns, columnWidth) {
  const cellOf = (column) => probe.cells[column[0].index];
  const runs = grouped(columns, (column) => cellOf(column).label);
  const bars = runs.map((run, position) => {
    const cell = cellOf(run[0]);
    const older = runs[position + 1] && cellOf(runs[position + 1][0]);
    const turned = [cell.verdict, older?.verdict].sort().join() === "fail,pass";
    const releases = span(names(run.flat()).reverse());
    const fitting = (text, needed) => el("span", { class: run.length * columnWidth < needed && "unseen" }, ` ${text}`);
    const room = 30 + 7 * cell.label.length;
    const text = el("span", {}, symbol(cell), fitting(cell.label, room), fitting(releases, room + 7 * releases.length));
    const title = `${cell.label}: ${releases}${cell.message && `\n${cell.message}`}`;
    const bar = el("div", { class: `bar ${cell.css}${turned ? " turned" : ""}` }, text);
    return el("td", { role: "cell", colspan: run.length, style: `flex-grow:${run.length}`, title }, bar);
  });
  return el("tr", { role: "row" }, rowHeadings.get(probe.id), bars);
}

function draw(notice = "") {
  const chosen = Object.fromEntries(new FormData(filters));
  const releases = chosenReleases(chosen);
  const probes = chosenProbes(chosen, releases);
  const columns = grouped(releases, (release) =>
    chosen.unfold || unfolded.has(release.name) || release === mine
      ? release
      : probes.map(({ cells }) => cells[release.index].label).join(),
  );
  const columnWidth = Math.max(NARROWEST_COLUMN, (scroller.clientWidth - namesWidth) / columns.length);
  const myColumn = columns.findIndex(([release]) => release === mine);
  table.style.setProperty("--columns", columns.length);
  table.style.setProperty("--mine-at", myColumn);
  table.classList.toggle("marked", myColumn >= 0);
  table.classList.toggle("roomy", columnWidth > 64);
  const areaHeading = (area) =>
    el("th", { role: "rowheader", scope: "rowgroup", colspan: columns.length + 1 }, el("span", {}, area));
  fill(
    table,
    el("thead", { role: "rowgroup" }, el("tr", { role: "row" }, table.rows[0].cells[0], columns.map(heading))),
    grouped(probes, (probe) => probe.area).map((area) =>
      el(
        "tbody",
        { role: "rowgroup" },
        el("tr", { role: "row", class: "area" }, areaHeading(area[0].area)),
        area.map((probe) => row(probe, columns, columnWidth)),
      ),
    ),
  );
  const count = `${counted(probes.length, "probe")} on ${counted(releases.length, "release")}, newest first.`;
  const none = [
    "No probe matches these filters.",
    chosen.q && [" ", link(searchUrl(chosen.q), "Search everything for it")],
  ];
  fill(
    byId("shown"),
    notice,
    probes.length ? `${count} Neighbours with the same results share a column; +N unfolds it.` : none,
  );
  remember([...Object.entries(chosen), ...myChoices]);
}

function checkMine(notice = "") {
  const [typed, audience] = [aboutMe.elements.mine.value.trim(), aboutMe.elements.for.value];
  mine = findRelease(typed);
  myChoices = Object.entries({ mine: mine?.name ?? versionIn(typed), for: audience });
  fill(byId("my-answer"), typed && describeMine(typed, audience));
  byId("own-notes")?.toggleAttribute("hidden", !typed);
  draw(notice);
  const column = table.querySelector("th.mine");
  if (column) scroller.scrollLeft = column.offsetLeft - (scroller.clientWidth + namesWidth) / 2;
}

// An address may name a release in short, or one that has no column. Returns what has to be said about that.
function restoreBound(side) {
  const typed = asked().get(side);
  if (!typed) return "";
  const exact = findRelease(typed);
  const near = nearestReleases(typed);
  const release = exact?.shown ? exact : side === "from" ? near.at(-1) : near[0];
  filters.elements[side].value = release?.name ?? "";
  return release && release === exact
    ? ""
    : `${typed} has no column${release ? `, so ${release.name} takes its place` : ""}. `;
}

function savePlace() {
  history.replaceState({ unfolded: [...unfolded], scroll: [scroller.scrollLeft, scroller.scrollTop] }, "");
}

for (const list of [filters.elements.from, filters.elements.to, byId("release-names")]) {
  list.append(...LINE.map(({ name }) => el("option", {}, name)));
}
filters.addEventListener("input", () => draw());
filters.addEventListener("reset", () => {
  unfolded.clear();
  setTimeout(draw); // the fields are reset only after this event
});
aboutMe.addEventListener("submit", () => checkMine());
aboutMe.elements.for.addEventListener("input", () => checkMine());
// The releases are one stop for the Tab key, and the arrows move among them.
table.addEventListener("keydown", (event) => {
  const stops = [...table.tHead.querySelectorAll("a, button")];
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step || !stops.includes(event.target)) return;
  event.preventDefault();
  stops[stops.indexOf(event.target) + step]?.focus();
});
table.addEventListener("click", savePlace);
scroller.addEventListener("scrollend", savePlace);

followTheAddress(() => {
  restore(filters);
  restore(aboutMe);
  checkMine(restoreBound("from") + restoreBound("to"));
  if (history.state?.scroll) scroller.scrollTo(...history.state.scroll);
  const isFiltered = [...new FormData(filters)].some(([, value]) => value);
  if (isFiltered && !history.state && !asked().has("mine")) byId("history").scrollIntoView();
});
