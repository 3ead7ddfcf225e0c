// Names, lists and the stored facts, as every other file here asks for them.

const KINDS = SURFACE.kinds;
const NO_FACTS = { values: [], types: [], stage: null, default: null, default_value: null, size: null, note: null };
const NO_MARKS = { hidden: false, required: false, experimental: false, closed: false, extensible: false, flow: null };

const unique = (list) => [...new Set(list)];
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const gatheredBy = (list, key) => [...Map.groupBy(list, (one) => JSON.stringify(key(one))).values()];
const upTo = (text, mark) => text.split(mark, 1)[0];
const beyond = (text, mark) => (text.includes(mark) ? text.slice(text.indexOf(mark) + mark.length) : "");
const withoutPrefix = (text, prefix) => (text.startsWith(prefix) ? text.slice(prefix.length) : text);
const withoutStops = (text) => text.replace(/\.+$/, "");
const kindOf = (item) => upTo(item, ":");
const nameOf = (item) => beyond(item, ":");
const lastWord = (name) => name.match(/[\p{L}\p{N}_-]+/gu).at(-1);
const has = (kind, trait) => KINDS[kind].traits.includes(trait);

// A stable sort by a list of keys, which are compared in turn.
function sortedBy(list, keys) {
  const order = (one, other) => {
    const index = one.findIndex((key, position) => key !== other[position]);
    return index < 0 ? 0 : one[index] < other[index] ? -1 : 1;
  };
  return list
    .map((one) => [keys(one), one])
    .sort(([one], [other]) => order(one, other))
    .map(([, one]) => one);
}

function factsFrom(stored) {
  return { ...NO_FACTS, ...NO_MARKS, ...stored, usable: !stored.rejected && stored.stage !== "removed" };
}

const FACTS = SURFACE.facts.map(factsFrom);
const POSITIONS = new Map(SURFACE.releases.map((name, position) => [name, position]));
const ITEMS = new Map();
for (const [fact, scenario, timeline, owners] of SURFACE.items) {
  const name = scenario ? `${fact} @${scenario}` : fact;
  ITEMS.set(name, { name, fact, scenario, kind: kindOf(fact), timeline: SURFACE.timelines[timeline], owners });
}
const ALL_ITEMS = [...ITEMS.values()];
const RECORDED = Map.groupBy(
  ALL_ITEMS.filter((item) => item.scenario),
  (item) => item.fact,
);

const valueAt = (timeline, position) => timeline.findLast(([start]) => start <= position)[1];

// Undefined if they are not known.
const factsAt = (item, position) => item && FACTS[valueAt(item.timeline, position)];
const usableAt = (item, position) => (factsAt(item, position)?.usable ? factsAt(item, position) : undefined);

const readingOf = (scope, position) => valueAt(SURFACE.scopes[scope], position);
const recordedAlike = (scope, one, other) => readingOf(scope, one).revision === readingOf(scope, other).revision;

// The kinds, and the scenarios as @NAME, on which two releases cannot be compared.
function notRecorded(from, to) {
  const sides = [from, to].map(({ name }) => POSITIONS.get(name));
  const isKnown = (scope) => sides.every((side) => readingOf(scope, side).isKnown) && recordedAlike(scope, ...sides);
  return Object.keys(SURFACE.scopes).filter((scope) => !isKnown(scope));
}
