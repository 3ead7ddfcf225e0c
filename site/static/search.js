"use strict";

const log = byId("log");
const SURENESS = {
  [EXACT]: ["fixed", "exact match"],
  [CLOSE]: ["risky", "close match"],
  [LOOSE]: ["info", "may be related"],
};

// Whether an item was removed or is too new: on the log's own release if it names one, and otherwise as a whole.
function story(need, release) {
  const line = RELEASES.filter((one) => one.stable && one.measured);
  const [met, unmet] = ["met", "unmet"].map((answer) => line.filter((one) => supportOf(need, one).answer === answer));
  if (!met.length) return "No measured release is known to have it.";
  const around = (side) => [
    met.findLast(({ index }) => index < side.index),
    met.find(({ index }) => index > side.index),
  ];
  const removal = (last) =>
    `Removed: ${last.name} is the last release known to have it, and ${unmet.find(({ index }) => index > last.index).name} lacks it.`;
  if (unmet.includes(release)) {
    const [earlier, later] = around(release);
    if (!earlier) return `Too new for ${release.name}, which your log names: it is there from ${later.name}.`;
    return `${removal(earlier)} Your log names ${release.name}.${later ? ` It is back in ${later.name}.` : ""}`;
  }
  if (unmet.some(({ index }) => index > met.at(-1).index)) return removal(met.at(-1));
  const lastWithout = unmet.findLast(({ index }) => index < met[0].index);
  if (lastWithout) return `Too new for ${lastWithout.name} and older: it is there from ${met[0].name}.`;
  const older = met[0] === line[0] ? "" : " Older releases are not known to have it.";
  return `It is there in ${span(names(met))}${unmet.length ? ", with gaps" : ""}.${older}`;
}

function explain({ need, fault, command, isOneOfMany }, { release }) {
  const printing = kindOf(need) === "warning" && RELEASES.filter((one) => supportOf(need, one).answer === "met");
  if (printing) return `Recordings show this message in ${span(names(printing))}.`;
  if (isOneOfMany)
    return `Some commands take this flag, and some do not. Paste the “Usage:” line too. If it was this one: ${story(need, release)}`;
  if (fault === "misplaced")
    return `This is another command's flag. No release lists it for ${`codex ${command}`.trim()}.`;
  if (fault !== "required") return story(need, release);
  const demanding = RELEASES.filter((one) => supportOf(need, one).required);
  return demanding.length
    ? `Required in ${span(names(demanding))}: the client has to send it.`
    : "No release's schema requires it.";
}

// The releases around this one on which the probe ends in the same way. One that was not run ends the stretch.
function stretchOf(probe, release) {
  const line = RELEASES.filter((one) => one.stable || one === release);
  return grouped(line, ({ index }) => probe.cells[index].label).find((run) => run.includes(release));
}

function describeHit(hit, query) {
  const [{ probe, change, need, page }, { release }] = [hit, query];
  if (page) return link(page.url, page.title);
  if (need)
    return [
      link(itemUrl(splitNeed(need)[0]), el("code", {}, need)),
      el("p", { class: "story" }, explain(hit, query)),
      supportStrip(need),
    ];
  if (change)
    return [
      el("a", { class: "sentence", href: ROOT + change.page }, prose(change.summary)),
      el("p", { class: "hint" }, level(change.level), ` in ${change.release}`),
    ];
  const shown = [...new Set([release, NEWEST])].filter(Boolean);
  return [
    probeLink(probe),
    el(
      "p",
      { class: "hint" },
      shown.map((one) => [pill(probe.cells[one.index]), ` on ${span(names(stretchOf(probe, one)))} · `]),
      el("span", { class: "id" }, probe.id),
    ),
  ];
}

function summary(query, hits) {
  if (!query.whole) return "";
  if (query.isLog && !query.text)
    return "No line of this log was recognised as an error. Paste just the line that worries you, or describe what went wrong.";
  if (!hits.length) return "Nothing matches. It may not have been measured yet.";
  return hits[0].sureness === LOOSE ? "No exact match. These may be related:" : `${counted(hits.length, "result")}:`;
}

function aboutStrangeKeys(query) {
  const keys = strangeKeys(query);
  return keys.length
    ? `No measured release is known to have the key ${keys.join(" or ")}, so check its spelling. `
    : "";
}

function showMatches() {
  const query = readQuery(log.value.slice(-LONGEST_SEARCH));
  const hits = query.whole ? findMatches(query) : [];
  const item = (hit) =>
    el(
      "li",
      { "data-hit": hit.probe?.id ?? hit.need ?? hit.change?.release ?? hit.page.title },
      describeHit(hit, query),
      el("p", { class: "hint" }, level(...SURENESS[hit.sureness]), " on ", hit.why),
    );
  const cut =
    log.value.length > LONGEST_SEARCH
      ? `Only the last ${LONGEST_SEARCH.toLocaleString("en")} characters were read. `
      : "";
  byId("summary").textContent = cut + aboutStrangeKeys(query) + summary(query, hits);
  fill(byId("matches"), hits.map(item));
  byId("next-steps").hidden = !query.whole;
  byId("known").hidden = Boolean(query.whole);
  byId("compare-link").href =
    `${ROOT}compare/index.html${query.release?.measured ? `?from=${previousOf(query.release).name}&to=${query.release.name}` : ""}`;
  // A log that is too long for the address is kept beside it, for Back and for a reload.
  const isLong = log.value.length > LONGEST_IN_AN_ADDRESS;
  history.replaceState({ ...history.state, log: isLong ? log.value.slice(-LONGEST_SEARCH - 1) : "" }, "");
  remember([["q", !isLong && log.value]]);
  return hits;
}

const previousOf = (release) =>
  RELEASES.findLast((one) => one.stable && one.measured && one.index < release.index) ?? release;

// Text that came in the address leads straight to its probe, if it is the one exact match.
function arrive() {
  log.value = asked().get("q") || sessionStorage.getItem("log") || history.state?.log || "";
  sessionStorage.removeItem("log");
  const exact = showMatches().filter(({ sureness, refused }) => sureness === EXACT || refused);
  if (exact.length === 1 && exact[0].probe && !history.state?.arrived) location.replace(probeUrl(exact[0].probe));
  history.replaceState({ ...history.state, arrived: true }, "");
}

log.addEventListener("input", showMatches);
followTheAddress(arrive);
