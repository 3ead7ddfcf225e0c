// Commands, flags, methods and the rest, by release. Needs results.js and data/surface.js.
// These are twins of functions in matrix/analysis/; tests hold their answers equal.
"use strict";

const ITEMS = Object.keys(SURFACE.items);
const kindOf = (item) => item.split(":")[0];

// Null where it is not known.
const factsOf = (item, release) => SURFACE.facts[SURFACE.items[item].findLast(([start]) => start <= release.index)[1]];

function itemUrl(item) {
  const strict = encodeURIComponent(item).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  return `${ROOT}caniuse/${kindOf(item)}/index.html#${strict.replaceAll("%3A", ":").replaceAll("%2F", "/")}`;
}

function parentsOf(item) {
  const [, kind, owner, last] = item.match(/^(\w+):(?:(.*) )?(.*)$/s);
  if (kind === "command" || kind === "flag") return owner ? [`command:${owner}`] : [];
  if (kind !== "field") return [];
  const outer = last.includes(".") ? [`field:${owner} ${last.slice(0, last.lastIndexOf("."))}`] : [];
  return [...outer, `method:${owner}`, `notification:${owner}`];
}

function* itemChanges(before, after) {
  if (!after.usable) {
    if (before.usable) yield ["removed", after.rejected ? "" : after.text];
    return;
  }
  if (after.required && !(before.usable && before.required)) yield ["newly_required", before.usable ? "was optional" : "new"];
  else if (!before.usable) yield ["added", after.text];
  if (!before.usable) return;
  if (before.values && after.values) {
    const gone = before.values.filter((value) => !after.values.includes(value));
    const come = after.values.filter((value) => !before.values.includes(value));
    if (gone.length) yield ["removed", `lost values: ${gone.join(", ")}`];
    if (come.length) yield ["added", `new values: ${come.join(", ")}`];
  }
  if (before.default !== after.default) yield ["default_changed", after.default ? "now on" : "now off"];
  if (before.stage !== after.stage) yield ["changed", `${before.stage} → ${after.stage}`];
  for (const mark of ["hidden", "experimental"]) {
    if (before[mark] !== after[mark]) yield ["changed", `${after[mark] ? "now" : "no longer"} ${mark}`];
  }
  if (before.required && !after.required) yield ["changed", "no longer required"];
}

function* surfaceChanges(from, to) {
  const differing = ITEMS.map((item) => [item, factsOf(item, from), factsOf(item, to)]).filter(
    ([, before, after]) => before && after && before !== after,
  );
  const wholesale = new Set(differing.filter(([, before, after]) => before.usable !== after.usable).map(([item]) => item));
  for (const [name, before, after] of differing) {
    if (parentsOf(name).some((parent) => wholesale.has(parent))) continue;
    for (const [section, detail] of itemChanges(before, after)) yield { section, name, detail, url: itemUrl(name) };
  }
}

function unknownBetween(from, to) {
  const lookedFor = [from, to].flatMap(({ name }) => SURFACE.read[name] ?? ITEMS.map(kindOf));
  const kinds = [from, to].flatMap(({ name }) => SURFACE.unknown[name] ?? lookedFor).filter((name) => lookedFor.includes(name));
  const oneSided = new Set(
    ITEMS.filter((item) => {
      const pair = [factsOf(item, from), factsOf(item, to)];
      return pair.includes(null) && pair.some((facts) => facts?.usable);
    }),
  );
  const unread = new Set(kinds);
  const singles = [...oneSided].filter((item) => !unread.has(kindOf(item)) && !parentsOf(item).some((parent) => oneSided.has(parent)));
  return [...unread, ...singles].sort();
}

// What stands between a release and a need, or null if the need is met.
function obstacle(need, release) {
  const blocked = (answer, why) => ({ need, answer, why });
  if (need.startsWith("probe:")) {
    const cell = PROBES.find(({ id }) => `probe:${id}` === need).cells[release.index];
    if (!cell.verdict) return blocked("unmeasured", cell.state);
    if (cell.stale) return blocked("unmeasured", `its result (${cell.state}) is stale`);
    return cell.verdict === "pass" ? null : blocked("unmet", `${cell.word}: ${cell.message}`);
  }
  const facts = factsOf(need, release);
  if (!facts) return blocked("unmeasured", "not measured");
  return facts.usable ? null : blocked("unmet", facts.rejected ? "not in this release" : "listed as removed");
}

function assess(needs) {
  const line = RELEASES.filter((release) => release.stable);
  const obstacles = (release, some = needs) =>
    release.unavailable
      ? [{ need: "release", answer: "unmeasured", why: `unavailable: ${release.unavailable}` }]
      : release.startFailure
        ? [{ need: "release", answer: "unmet", why: `it does not start: ${release.startFailure}` }]
        : some.map((need) => obstacle(need, release)).filter(Boolean);
  const range = (some) =>
    grouped(line, (release) => !obstacles(release, some).length)
      .filter(([release]) => !obstacles(release, some).length)
      .map((run) => (run.length > 1 ? `>=${run[0].name} <=${run.at(-1).name}` : run[0].name))
      .join(" || ");
  let conflict = range(needs) ? [] : needs;
  for (const need of conflict) {
    const others = conflict.filter((other) => other !== need);
    if (others.length && !range(others)) conflict = others;
  }
  return {
    range: range(needs),
    newest: line.findLast((release) => !obstacles(release).length),
    conflict: conflict.map((need) => ({ need, range: range([need]) })),
    excluded: grouped(line, (release) => obstacles(release).map(({ need, answer }) => need + answer).join())
      .map((run) => ({ releases: names(run), reasons: obstacles(run.at(-1)) }))
      .filter(({ reasons }) => reasons.length),
  };
}
