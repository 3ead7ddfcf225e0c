// Filters and "my version". The table is drawn afresh, so that columns fold by the rows in view.
"use strict";

const LINE = RELEASES.filter((release) => release.shown).reverse();
const filters = byId("filters");
const table = byId("matrix");
const myVersion = byId("my-version");
const unfolded = new Set();
let mine;

function chosenReleases({ from, to }) {
  const [low, high] = [findRelease(from)?.index ?? 0, findRelease(to)?.index ?? Infinity].sort((a, b) => a - b);
  return LINE.filter(({ index }) => low <= index && index <= high);
}

function chosenProbes({ q, area, kind, status }, releases) {
  const matching = new Set(matchProbes(q).map(({ probe }) => probe));
  const hasStatus = ({ cells }) =>
    status === "open"
      ? cells[releases[0].index].state === "fail"
      : releases.some(({ index }) => (status === "stale" ? cells[index].stale : cells[index].word === status));
  return PROBES.filter(
    (probe) => matching.has(probe) && (!area || probe.area === area) && (!kind || probe.kind === kind) && (!status || hasStatus(probe)),
  ).sort((one, other) => (one.area > other.area) - (one.area < other.area));
}

function heading(column) {
  const [release] = column;
  const all = span(names(column).reverse());
  const unfold = () => {
    column.forEach((one) => unfolded.add(one));
    draw();
    table.querySelector(`thead a[href="${releaseUrl(release)}"]`).focus();
  };
  const more = `+${column.length - 1}`;
  return el(
    "th",
    { scope: "col", class: release === mine && "mine" },
    el("a", { href: releaseUrl(release), title: all }, release.name),
    column.length > 1 && el("button", { class: "fold", title: `Unfold ${all}`, "aria-label": `${more}: unfold ${all}`, click: unfold }, more),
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
    return el("td", { colspan: run.length, title }, el("div", { class: `bar ${cell.css}${turned ? " turned" : ""}` }, text));
  });
  return el("tr", {}, el("th", { scope: "row" }, el("a", { href: probeUrl(probe), title: probe.behaviour }, probe.id)), bars);
}

function draw() {
  const chosen = Object.fromEntries(new FormData(filters));
  const releases = chosenReleases(chosen);
  const probes = chosenProbes(chosen, releases);
  const columns = grouped(releases, (release) =>
    chosen.unfold || unfolded.has(release) || release === mine ? release : probes.map(({ cells }) => cells[release.index].label).join(),
  );
  const namesWidth = table.rows[0].cells[0].offsetWidth;
  const columnWidth = Math.max(24, (table.parentElement.clientWidth - namesWidth) / columns.length);
  table.style.setProperty("--columns", columns.length);
  table.classList.toggle("roomy", columnWidth > 64);
  table.replaceChildren(
    el("colgroup", {}, el("col"), columns.map(([release]) => el("col", { class: release === mine && "mine" }))),
    el("thead", {}, el("tr", {}, el("th", { scope: "col" }, "Probe"), columns.map(heading))),
    ...grouped(probes, (probe) => probe.area).map((area) =>
      el(
        "tbody",
        {},
        el("tr", { class: "area" }, el("th", { scope: "rowgroup", colspan: columns.length + 1 }, el("span", {}, area[0].area))),
        area.map((probe) => row(probe, columns, columnWidth)),
      ),
    ),
  );
  byId("shown").textContent = probes.length
    ? `${counted(probes.length, "probe")} on ${counted(releases.length, "release")}, newest first. Neighbours with the same results share a column; +N unfolds it.`
    : "No probe matches these filters.";
  remember([...Object.entries(chosen), ["mine", mine?.name]]);
}

function describe(release) {
  if (!release) return ["No release of that name is listed. See ", el("a", { href: "versions/index.html" }, "the releases"), "."];
  const link = el("a", { href: releaseUrl(release) }, release.name);
  if (!release.measured) return [link, release.unavailable ? ` is unavailable: ${release.unavailable}.` : " has not been measured."];
  if (release.startFailure) return [link, ` does not start: ${release.startFailure}`];
  const bugs = PROBES.filter(({ cells }) => cells[release.index].word === "fail").length;
  const unjudged = PROBES.filter(({ cells }) => !cells[release.index].verdict).length;
  const known = [link, ` has ${counted(bugs, "known bug")}${unjudged ? `, and no verdict on ${counted(unjudged, "probe")}` : ""}. `];
  if (release.index >= NEWEST.index) return [...known, "No newer release has been measured."];
  if (NEWEST.startFailure) return [...known, `The newest release, ${NEWEST.name}, does not start.`];
  const changes = [...probeChanges(release, NEWEST)];
  const count = (section) => changes.filter((change) => change.section === section).length;
  const upgrade = el("a", { href: `compare/index.html?from=${release.name}&to=${NEWEST.name}` }, `Upgrading to ${NEWEST.name}`);
  return [...known, upgrade, ` fixes ${count("fixes")}, and breaks or changes ${count("breaks")}.`];
}

function checkMine() {
  mine = findRelease(myVersion.value);
  byId("my-answer").replaceChildren(...(myVersion.value.trim() ? describe(mine) : []));
  draw();
}

for (const list of [filters.elements.from, filters.elements.to, byId("release-names")]) {
  list.append(...LINE.map(({ name }) => el("option", {}, name)));
}
filters.addEventListener("input", draw);
filters.addEventListener("submit", (event) => event.preventDefault());
filters.addEventListener("reset", () => {
  unfolded.clear();
  setTimeout(draw); // the fields are reset only after this event
});
byId("mine").addEventListener("submit", (event) => {
  event.preventDefault();
  checkMine();
});
restore(filters);
myVersion.value = new URLSearchParams(location.search).get("mine") ?? "";
checkMine();
