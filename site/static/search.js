"use strict";

const log = byId("log");

function showMatches() {
  const matches = log.value.trim() ? matchProbes(log.value) : [];
  const none = log.value.trim() && "No probe matches. Try fewer words; there may be no probe for this yet.";
  byId("summary").textContent = matches.length ? `${counted(matches.length, "probe")} found` : none;
  byId("matches").replaceChildren(
    ...matches.map(({ probe }) =>
      el(
        "li",
        {},
        el("a", { href: probeUrl(probe) }, probe.id),
        NEWEST && [" ", pill(probe.cells[NEWEST.index]), ` on ${NEWEST.name}`],
        el("p", { class: "muted" }, prose(probe.behaviour)),
      ),
    ),
  );
  return matches;
}

log.addEventListener("input", showMatches);
byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  const [best] = showMatches();
  if (best) location.assign(probeUrl(best.probe));
});

log.value = new URLSearchParams(location.search).get("q") ?? log.value;
const [best, second] = showMatches();
if (location.search && best?.sure && !(second?.score === best.score)) location.replace(probeUrl(best.probe));
