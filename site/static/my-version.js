// "My version": its bugs, and what an upgrade brings. Needs results.js.
"use strict";

const TARGET = RELEASES.find((release) => release.name === MATRIX.target);

function upgradeCard(release) {
  const title = el("h2", {}, `Upgrading to ${TARGET.name}`);
  if (!release.upgrade)
    return [
      el("h2", {}, "Upgrading"),
      el(
        "p",
        {},
        release === NEWEST ? "This is the newest measured release." : "No newer release that works has been measured.",
      ),
    ];
  const {
    breaking,
    risky,
    fixes,
    broken_clients: clients,
    unrecorded,
    clients_not_compared: unknownClients,
  } = release.upgrade;
  const listed = (ids, summary) =>
    ids.length > 0 &&
    el(
      "details",
      {},
      el("summary", {}, summary),
      probeList(
        PROBES.filter(({ id }) => ids.includes(id)),
        TARGET,
      ),
    );
  return [
    title,
    el(
      "p",
      { class: "tally" },
      [
        level("breaking", `${breaking} breaking`),
        " ",
        level("risky", `${risky} risky`),
        " ",
        level("fixed", `${fixes.length} fixed`),
        " ",
      ],
      link(compareUrl(release, TARGET), "Read them"),
    ),
    unrecorded > 0 &&
      el("p", { class: "hint" }, `There may be more: on the way, ${counted(unrecorded, "step")} had no recording.`),
    unknownClients > 0 && el("p", { class: "hint" }, `${counted(unknownClients, "client")} could not be compared.`),
    listed(fixes, "What it fixes"),
    listed(clients, `It breaks ${counted(clients.length, "client")}`),
    copyable(`npm install -g @openai/codex@${TARGET.name}`),
  ];
}

function bugsCard(release) {
  const bugs = PROBES.filter(({ cells }) => cells[release.index].word === "fail");
  const isFixed = (probe) => release.upgrade?.fixes.includes(probe.id) ?? false;
  bugs.sort((one, other) => isFixed(other) - isFixed(one));
  const unjudged = PROBES.filter(({ cells }) => !cells[release.index].verdict).length;
  const [first, rest] = [bugs.slice(0, 3), bugs.slice(3)];
  return [
    el("h2", {}, releaseLink(release), ` has ${counted(bugs.length, "known bug")}`),
    probeList(first, release),
    rest.length > 0 && el("details", {}, el("summary", {}, `${rest.length} more`), probeList(rest, release)),
    el(
      "p",
      { class: "hint" },
      unjudged > 0 && `It has no verdict on ${counted(unjudged, "probe")}. `,
      link("#history", "Its column"),
      " is marked in the matrix.",
    ),
  ];
}

function describeMine(typed) {
  const release = findRelease(typed);
  if (!release?.measured)
    return el(
      "p",
      { class: "notice" },
      notMeasured(typed, (near) => link(`?mine=${near.name}`, near.name)),
    );
  if (release.startFailure)
    return el("p", { class: "notice" }, releaseLink(release), ` does not start: ${release.startFailure}`);
  return el(
    "div",
    { class: "cards" },
    [upgradeCard, bugsCard].map((card) => el("div", { class: "card mine" }, card(release))),
  );
}
