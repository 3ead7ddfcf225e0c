// Needs, as `check` takes them. Python has judged each on every release; this finds those answers, and intersects them.
// Needs results.js and data/needs.js. Tests hold `resolveNeed` and `assess` equal to matrix/analysis/needs.py.
"use strict";

const NAMES = Object.keys(NEEDS.names);
const STRIP_LINE = RELEASES.filter((release) => release.shown).reverse();
const kindOf = (need) => need.split(":")[0];
const isName = (name) => Object.hasOwn(NEEDS.names, name);

// A need is a name, perhaps followed by " @scenario", "=value" or both. Either part may hold those marks itself.
function splitNeed(need) {
  if (isName(need)) return [need, ""];
  const cuts = [...need.matchAll(/=| @/g)].map(({ index }) => [need.slice(0, index), need.slice(index)]);
  const unseen = cuts.map(([name, variant]) => [name, variant.replace(/=.+/s, "=\0")]);
  return [...cuts, ...unseen].find(
    ([name, variant]) => isName(name) && Object.hasOwn(NEEDS.variants[name] ?? {}, variant),
  );
}

function supportOf(need, release) {
  const [name, variant] = splitNeed(need);
  const timeline = NEEDS.timelines[variant ? NEEDS.variants[name][variant] : NEEDS.names[name]];
  return { need, ...NEEDS.reasons[at(timeline, release)] };
}

function globMatcher(pattern) {
  const part = (text) =>
    text.length > 1 ? text.replace("[!", "[^") : ({ "*": ".*", "?": "." }[text] ?? text.replace(/\W/, "\\$&"));
  const expression = new RegExp(
    `^${pattern
      .replace(/\*+/g, "*")
      .match(/\[!?(?:\w-\w|\w)+\]|./gs)
      ?.map(part)
      .join("")}$`,
    "s",
  );
  return (name) => expression.test(name);
}

function resolveProbes(typed) {
  const found = typed
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((word) => {
      const pattern = word
        .toLowerCase()
        .replace(/^test_/, "")
        .replaceAll("_", "-");
      const matches = globMatcher(pattern);
      return PROBES.filter(
        ({ id, area }) => id === pattern || (!NEEDS.retired.includes(id) && (area === pattern || matches(id))),
      );
    });
  return found.every((probes) => probes.length) ? found.flat().map(({ id }) => `probe:${id}`) : [];
}

// The needs that something typed stands for. None, if `check` would refuse it.
function resolveNeed(typed) {
  let need = typed
    .trim()
    .replace(/\s+/g, " ")
    .replace(/^([^:]*?) ?: ?/, (_, kind) => `${kind.toLowerCase()}:`);
  if (kindOf(need) === "probe") return resolveProbes(need.slice("probe:".length));
  need = need.replace(/^(command|flag):codex /, "$1:");
  if (kindOf(need) === "setting" && !isName(need)) need = need.replace(/ ?= ?/, " = ");
  const exact = [isName(need) ? need : need.replace(/(=[^=]*)( @\S+)$/, "$2$1"), need].find(splitNeed);
  if (exact) return [exact];
  return /[*?[]/.test(need) ? NAMES.filter(globMatcher(need)).filter((name) => kindOf(name) !== "probe") : [];
}

// A need's strip, newest first, and the same in words.
function supportStrip(need) {
  const runs = grouped(STRIP_LINE, (release) => Object.values(supportOf(need, release)).join());
  const parts = runs.map((run) => ({
    ...supportOf(need, run[0]),
    releases: span(names(run).reverse()),
    count: run.length,
  }));
  const said = ({ releases, why }) => `${releases}: ${why || "there"}`;
  const bars = parts.map((part) =>
    el("span", { class: part.css, style: `flex-grow:${part.count}`, title: said(part) }),
  );
  return [
    el("div", { class: "strip", "aria-hidden": true }, bars),
    el("p", { class: "hint" }, parts.map(said).join(" · ")),
  ];
}

function assess(needs) {
  const line = RELEASES.filter((release) => release.stable);
  const obstacles = (release) => {
    if (release.obstacle) return [release.obstacle];
    return needs.map((need) => supportOf(need, release)).filter(({ answer }) => answer !== "met");
  };
  const found = new Map(line.map((release) => [release, obstacles(release)]));
  const range = (releases) =>
    grouped(line, (release) => releases.includes(release))
      .filter(([release]) => releases.includes(release))
      .map((run) => (run.length > 1 ? `>=${run[0].name} <=${run.at(-1).name}` : run[0].name))
      .join(" || ");
  const meeting = (some) => line.filter((release) => some.every((need) => supportOf(need, release).answer === "met"));
  const passing = line.filter((release) => !found.get(release).length);
  let conflict = passing.length ? [] : needs;
  for (const need of conflict) {
    const others = conflict.filter((other) => other !== need);
    if (others.length && !meeting(others).length) conflict = others;
  }
  return {
    range: range(passing),
    newest: passing.at(-1),
    conflict: conflict.map((need) => ({ need, range: range(meeting([need])) })),
    excluded: grouped(line, (release) =>
      found
        .get(release)
        .map(({ need, answer }) => need + answer)
        .join(),
    )
      .map((run) => ({ releases: names(run), reasons: found.get(run.at(-1)) }))
      .filter(({ reasons }) => reasons.length),
  };
}
