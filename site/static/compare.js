// Two releases compared: each step's graded changes that still stand, and the probes' net changes.
"use strict";

const pair = byId("pair");
const COMPARABLE = RELEASES.filter((release) => release.measured).reverse();
const OPEN_AT_FIRST = 6;

function stepsBetween(older, newer) {
  return CHANGES.map((step) => ({ ...step, release: RELEASES.find(({ name }) => name === step.release) }))
    .filter(
      ({ release }) =>
        older.index < release.index && release.index <= newer.index && (release.stable || release === newer),
    )
    .reverse();
}

function standingChanges(steps, older, newer) {
  return steps.flatMap(({ release, changes }) =>
    changes
      .filter(({ states }) => states.length === 1 || at(states, older) !== at(states, newer))
      .map((change) => ({ ...change, url: itemUrl(change.name), release })),
  );
}

// Results from different versions of a probe's code cannot be compared.
function probeSections(from, to) {
  const sections = { breaks: [], fixes: [], other_verdicts: [], not_compared: [] };
  for (const probe of PROBES) {
    const [before, after] = [probe.cells[from.index], probe.cells[to.index]];
    const section =
      before.formerCode === after.formerCode
        ? MATRIX.sections[before.verdict ?? "none"][after.verdict ?? "none"]
        : "not_compared";
    if (section) sections[section].push(probe);
  }
  return sections;
}

function brokenProbe(probe, to) {
  const { message } = probe.cells[to.index];
  const summary = probe.whenBroken.summary + (message && ` On ${to.name}: ${message}.`);
  return { ...probe.whenBroken, audiences: probe.audiences, summary, url: probeUrl(probe) };
}

function changeList(changes) {
  const item = (change) =>
    el(
      "li",
      {},
      [level(change.level), " ", el("span", { class: "summary" }, prose(change.summary)), " "],
      el("a", { class: "more", href: change.url }, change.release ? `in ${change.release.name}` : "evidence"),
    );
  return el("ul", { class: "changes" }, changes.map(item));
}

// Its content is made only when it is opened: a long range has thousands of small changes.
function foldOut(summary, content, attributes = { class: "fold-out" }) {
  const toggle = ({ target }) => target.children.length === 1 && target.append(content());
  return el("details", { ...attributes, toggle }, el("summary", {}, summary));
}

function audienceCard(audience, changes) {
  const rest = changes.slice(OPEN_AT_FIRST);
  const breaking = rest.filter((change) => change.level === "breaking").length;
  return el(
    "section",
    { class: `card ${changes[0].level}`, "data-audience": audience },
    el("h2", {}, MATRIX.audiences[audience]),
    changeList(changes.slice(0, OPEN_AT_FIRST)),
    rest.length > 0 &&
      foldOut(`${rest.length} more${breaking ? `, ${breaking} of them breaking` : ""}`, () => changeList(rest), {}),
  );
}

function probeCard(section, title, css, probes, to) {
  const heading = el("h2", {}, `${title} `, el("span", { class: "count" }, `${probes.length}`));
  return el(
    "section",
    { class: `card ${probes.length ? css : ""}`, "data-section": section },
    heading,
    probeList(probes, to),
  );
}

function differences(from, to, wanted) {
  const steps = stepsBetween(from, to);
  const probes = probeSections(from, to);
  const isWanted = ({ audiences }) => !wanted || audiences.includes(wanted);
  const ofSteps = standingChanges(steps, from, to).filter(isWanted);
  const broken = probes.breaks
    .filter(({ isClient }) => !isClient)
    .map((probe) => brokenProbe(probe, to))
    .filter(isWanted);
  const ofLevel = (name) => ofSteps.filter((change) => change.level === name);
  const [breaking, risky, minor] = [[...broken, ...ofLevel("breaking")], ofLevel("risky"), ofLevel("info")];
  const grave = [...breaking, ...risky];
  const fixes = probes.fixes.filter(isWanted);
  const unrecorded = steps.filter(({ recorded }) => !recorded).length;
  const tags = `rust-v${from.name}...rust-v${to.name}`;
  const summary = [
    el(
      "p",
      { class: "tally" },
      [
        level("breaking", `${breaking.length} breaking`),
        " ",
        level("risky", `${risky.length} risky`),
        " ",
        level("fixed", `${fixes.length} fixed`),
      ],
      [" from ", releaseLink(from), " to ", releaseLink(to)],
      from.tagged && [" · ", link(`https://github.com/openai/codex/compare/${tags}`, "upstream commits")],
    ),
  ];
  const looked = [
    `Compared on ${counted(PROBES.length - probes.not_compared.length, "probe")}, and on ${counted(steps.length, "step")} between releases, without what a later step undid.`,
    probes.not_compared.length > 0 &&
      ` ${counted(probes.not_compared.length, "probe")} had no verdict, or a stale one, on one side.`,
    unrecorded > 0 && ` ${counted(unrecorded, "step")} had no recording, so there may be more.`,
  ];
  const body = [
    el(
      "div",
      { class: "audiences" },
      [...Map.groupBy(grave, ({ audiences }) => wanted || audiences[0])].map((group) => audienceCard(...group)),
    ),
    el(
      "p",
      { id: "looked-at", class: grave.length ? "hint" : "notice" },
      !grave.length && el("strong", {}, "Nothing breaking or risky was found. "),
      looked,
    ),
    el(
      "div",
      { class: "cards" },
      probeCard("fixes", "Fixed", "fixed", fixes, to),
      probeCard(
        "clients",
        "Clients that break",
        "breaking",
        probes.breaks.filter(({ isClient }) => isClient).filter(isWanted),
        to,
      ),
    ),
    minor.length > 0 && foldOut(counted(minor.length, "smaller change"), () => changeList(minor)),
    probes.other_verdicts.length > 0 &&
      foldOut(`${counted(probes.other_verdicts.length, "probe")} with another change of verdict`, () =>
        probeList(probes.other_verdicts, to),
      ),
  ];
  return [summary, body];
}

// Grades depend on the direction, and the site has them only for going forwards.
function goingBack(from, to) {
  const probes = probeSections(from, to);
  const summary = [
    el(
      "p",
      { class: "notice" },
      "This is a downgrade, so only probes are compared. You would also lose ",
      link(compareUrl(to, from), "what the upgrade brought"),
      ". To have that graded:",
    ),
    copyable(`codex-matrix diff ${from.name} ${to.name}`),
  ];
  const cards = [
    probeCard("breaks", "Probes that stop passing", "breaking", probes.breaks, to),
    probeCard("fixes", "Probes that pass again", "fixed", probes.fixes, to),
  ];
  const skipped = probes.not_compared.length;
  return [
    summary,
    [
      el("div", { class: "cards" }, cards),
      skipped > 0 &&
        el("p", { class: "hint" }, `${counted(skipped, "probe")} had no verdict, or a stale one, on one side.`),
    ],
  ];
}

function compare() {
  const { from, to, for: wanted } = Object.fromEntries(new FormData(pair));
  const unchosen = ["from", "to"].find((side) => !pair.elements[side].value);
  if (unchosen) {
    const query = (near) =>
      new URLSearchParams({ from: from || asked().get("from"), to: to || asked().get("to"), [unchosen]: near.name });
    fill(
      byId("summary"),
      el(
        "p",
        { class: "notice" },
        notMeasured(asked().get(unchosen), (near) => link(`?${query(near)}`, near.name)),
      ),
    );
    return fill(byId("differences"));
  }
  const sides = [from, to].map(findRelease);
  const describe = sides[0].index > sides[1].index ? goingBack : differences;
  const dead = sides.find((release) => release.startFailure);
  const [summary, body] = dead
    ? [el("p", { class: "notice" }, `Codex ${dead.name} does not start: ${dead.startFailure}`)]
    : describe(...sides, wanted);
  fill(byId("summary"), summary);
  fill(byId("differences"), body);
  remember([...new FormData(pair)]);
}

if (["from", "to"].some((side) => isPastAlpha(asked().get(side) ?? ""))) {
  location.replace(`${ROOT}compare/alphas/index.html${location.search}`);
} else if (NEWEST) {
  const defaults = {
    from: COMPARABLE.find(({ stable, index }) => stable && index < NEWEST.index) ?? NEWEST,
    to: NEWEST,
  };
  restore(pair);
  for (const side of ["from", "to"]) {
    const typed = asked().get(side);
    const release = typed ? findRelease(typed) : defaults[side];
    // A release with no results stays as it was asked for, until another is chosen.
    fill(
      pair.elements[side],
      !release?.measured && el("option", { value: "", hidden: true }, typed),
      COMPARABLE.map(({ name }) => el("option", {}, name)),
    );
    pair.elements[side].value = release?.measured ? release.name : "";
  }
  pair.addEventListener("input", compare);
  byId("swap").addEventListener("click", () => {
    const { from, to } = pair.elements;
    if (from.value && to.value) [from.value, to.value] = [to.value, from.value];
    compare();
  });
  compare();
} else {
  pair.hidden = true;
  byId("summary").textContent = "There are no results to compare yet.";
}
