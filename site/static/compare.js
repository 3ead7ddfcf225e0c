// Any two releases compared, as `diff` does.
"use strict";

const pair = byId("pair");
const COMPARABLE = RELEASES.filter((release) => release.measured).reverse();
const OPEN_AT_FIRST = 6;

function card(title, css, changes, chosen, most = Infinity) {
  const rest = changes.slice(most);
  const breaking = rest.filter((change) => change.level === "breaking").length;
  const more = `${rest.length} more${breaking ? `, ${breaking} of them breaking` : ""}`;
  return (
    changes.length > 0 &&
    el(
      "section",
      { class: `card ${css ?? changes[0].level}` },
      el("h2", {}, title),
      entryList(changes.slice(0, most), chosen),
      rest.length > 0 && foldOut(more, () => entryList(rest, chosen), {}),
    )
  );
}

function differences(chosen) {
  const { from, to, audience } = chosen;
  const changes = gradedChanges(from, to, audience);
  const grave = changes.filter((change) => change.level !== "info");
  const minor = changes.filter((change) => change.level === "info" && !change.isFix);
  const [headlines, others] = [true, false].map((wanted) => grave.filter(({ isHeadline }) => isHeadline === wanted));
  const byAudience = Map.groupBy(others, ({ audiences }) => audience || audiences[0]);
  const linked = changes.filter(({ name }) => name === asked().get("change"));
  const fixes = changes.filter(({ isFix }) => isFix);
  const [older, newer] = from.index < to.index ? [from, to] : [to, from];
  const commits = `https://github.com/openai/codex/compare/rust-v${older.name}...rust-v${newer.name}`;
  const summary = el(
    "p",
    { class: "tally" },
    [tally(changes), from === older ? "from " : "going back from ", releaseLink(from), " to ", releaseLink(to)],
    older.tagged && [" · ", link(commits, "upstream commits")],
    audience && [" · ", link(`${ROOT}feeds/${audience}.xml`, "feed")],
  );
  const body = [
    card("The change that this link is about", "mine", linked, { ...chosen, isOpen: true }),
    asked().has("change") &&
      !linked.length &&
      el("p", { class: "notice" }, `No change between these two is named ${asked().get("change")}.`),
    card("Headlines", null, headlines, chosen),
    card("Fixed", "fixed", fixes, chosen, OPEN_AT_FIRST),
    el(
      "div",
      { class: "audiences" },
      [...byAudience].map(([name, own]) => card(MATRIX.audiences[name], null, own, chosen, OPEN_AT_FIRST)),
    ),
    el(
      "p",
      { id: "looked-at", class: grave.length ? "hint" : "notice" },
      !grave.length && el("strong", {}, "Nothing breaking or risky was found. "),
      lookedAt(chosen),
    ),
    minor.length > 0 && foldOut(counted(minor.length, "smaller change"), () => entryList(minor, chosen)),
    el(
      "p",
      {},
      "Which of these hit your project? ",
      link(`${ROOT}install/index.html`, "The command"),
      " finds the lines:",
    ),
    copyable(`codex-matrix impact . --from ${from.name} --to ${to.name}`),
  ];
  return [summary, body];
}

function compare() {
  const { from, to, for: audience } = Object.fromEntries(new FormData(pair));
  const unchosen = ["from", "to"].find((side) => !pair.elements[side].value);
  if (unchosen) {
    const query = (near) => new URLSearchParams({ ...Object.fromEntries(asked()), [unchosen]: near.name });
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
  const dead = sides.find((release) => release.startFailure);
  const [summary, body] = dead
    ? [el("p", { class: "notice" }, `Codex ${dead.name} does not start: ${dead.startFailure}`)]
    : differences({ from: sides[0], to: sides[1], audience });
  fill(byId("summary"), summary);
  fill(byId("differences"), body);
  document.title = `Codex ${from} to ${to} · codex-matrix`;
  byId("alphas")?.setAttribute("href", `alphas/index.html${location.search}`);
}

function choose() {
  const chosen = [...new FormData(pair)].map(([name, value]) => [name, value || (name !== "for" && asked().get(name))]);
  remember(chosen);
  compare();
}

function showWhatIsAsked() {
  const previous = COMPARABLE.find(({ stable, index }) => stable && index < NEWEST.index) ?? NEWEST;
  restore(pair);
  for (const [side, usual] of Object.entries({ from: previous, to: NEWEST })) {
    const typed = asked().get(side);
    const release = typed ? findRelease(typed) : usual;
    // A release with no results stays as it was asked for, until another is chosen.
    fill(
      pair.elements[side],
      !release?.measured && el("option", { value: "", hidden: true }, typed),
      COMPARABLE.map(({ name }) => el("option", {}, name)),
    );
    pair.elements[side].value = release?.measured ? release.name : "";
  }
  compare();
}

if (["from", "to"].some((side) => isPastAlpha(asked().get(side) ?? ""))) {
  location.replace(`${ROOT}compare/alphas/index.html${location.search}`);
} else if (NEWEST) {
  pair.addEventListener("input", choose);
  byId("swap").addEventListener("click", () => {
    const { from, to } = pair.elements;
    if (from.value && to.value) [from.value, to.value] = [to.value, from.value];
    choose();
  });
  followTheAddress(showWhatIsAsked);
} else {
  pair.hidden = true;
  byId("summary").textContent = "There are no results to compare yet.";
}
