// "My version": its bugs, and what an upgrade fixes and costs. Needs results.js and entries.js.
"use strict";

const TARGET = RELEASES.find((release) => release.name === MATRIX.target);
const BUGS_AT_FIRST = 4;
let diffIsLoaded;

// The facts of every release are much larger than this page, so they wait until somebody asks.
function loadDiff() {
  const load = (path) =>
    new Promise((loaded, failed) =>
      document.head.append(el("script", { src: ROOT + path, load: loaded, error: failed })),
    );
  diffIsLoaded ??= load("data/surface.js").then(() => load("static/diff.js"));
  return diffIsLoaded;
}

function costCard(from, audience) {
  if (from.index >= TARGET.index) {
    const why =
      from === NEWEST ? "This is the newest measured release." : "No newer release that works has been measured.";
    return [el("h2", {}, "Upgrading"), el("p", {}, why)];
  }
  const [chosen, cost] = [{ from, to: TARGET, audience }, el("div", {}, "Comparing…")];
  const show = () => {
    const changes = gradedChanges(from, TARGET, audience);
    fill(
      cost,
      el("p", { class: "tally" }, tally(changes), link(compareUrl(from, TARGET, audience), "Read them all")),
      entryList(
        changes.filter(({ isHeadline }) => isHeadline),
        chosen,
      ),
      el("p", { class: "hint" }, lookedAt(chosen)),
    );
  };
  loadDiff().then(show, () => fill(cost, "The comparison could not be loaded. Reload the page to try again."));
  return [
    el("h2", {}, `What upgrading to ${TARGET.name} would cost`),
    cost,
    el(
      "p",
      {},
      "Most of that will not concern you. ",
      link(`${ROOT}install/index.html`, "The command"),
      " tells you what does, from a project's source or, without the dot, from your own settings:",
    ),
    copyable(`codex-matrix impact . --from ${from.name}`),
    copyable(`npm install -g @openai/codex@${TARGET.name}`),
  ];
}

function bugList(title, bugs, release) {
  const rest = bugs.slice(BUGS_AT_FIRST);
  return (
    bugs.length > 0 && [
      el("h3", {}, title),
      probeList(bugs.slice(0, BUGS_AT_FIRST), release),
      rest.length > 0 && el("details", {}, el("summary", {}, `${rest.length} more`), probeList(rest, release)),
    ]
  );
}

function bugsCard(release, audience) {
  const probes = PROBES.filter(concerns(audience));
  const bugs = probes.filter(({ cells }) => cells[release.index].word === "fail");
  const fixes = release.index < TARGET.index ? probeSections(release, TARGET).fixes : [];
  const [fixed, others] = [true, false].map((wanted) => bugs.filter((bug) => fixes.includes(bug) === wanted));
  const unjudged = probes.filter(({ cells }) => !cells[release.index].verdict).length;
  return [
    el("h2", {}, releaseLink(release), ` has ${counted(bugs.length, "known bug")}`),
    bugList([level("fixed", `${fixed.length} fixed`), " by the upgrade"], fixed, release),
    bugList(`${others.length} not known to be fixed`, others, release),
    el(
      "p",
      { class: "hint" },
      unjudged > 0 && `It has no verdict on ${counted(unjudged, "probe")}. `,
      link("#history", "Its column"),
      " is marked in the matrix.",
    ),
  ];
}

function describeMine(typed, audience) {
  const release = findRelease(typed);
  const offer = (near) => link(`?mine=${near.name}${audience && `&for=${audience}`}`, near.name);
  if (!release?.measured) return el("p", { class: "notice" }, notMeasured(typed, offer));
  if (release.startFailure)
    return el("p", { class: "notice" }, releaseLink(release), ` does not start: ${release.startFailure}`);
  return el(
    "div",
    { class: "cards" },
    [costCard, bugsCard].map((card) => el("div", { class: "card mine" }, card(release, audience))),
  );
}
