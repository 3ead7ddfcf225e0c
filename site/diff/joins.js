// Join what was seen in several places, and has one cause.

const IN_WORDS = [
  "effect",
  "handling",
  "exit",
  "loads",
  "screen",
  "shows",
  "warning",
  "logged",
  "permission",
  "cost",
  "probe",
];
const FILLERS = ["a", "an", "the", "is", "its", "to", "of", "in", "on", "with", "for", "that", "can", "and"];
const LEAST_WORDS = 3;

const isTelling = (name) => /\w[-_/ ]\w|[a-z][A-Z]|^--/.test(name);
const inSnakeCase = (name) =>
  name
    .replace(/(?<=[a-z])(?=[A-Z])/g, "_")
    .toLowerCase()
    .replaceAll("-", "_");
const wordsOf = (text) =>
  (text.toLowerCase().match(/[a-z_]+/g) ?? [])
    .filter((word) => !FILLERS.includes(word))
    .map((word) => word.replace(/s$/, ""));

const isOfThePackage = (delta, kind) => delta.kind === kind && same(delta.scenarios, ["package"]);

function joined(groups) {
  const [entries, owners] = [[], new Map()];
  const order = (group) => [LEVELS.indexOf(gravestRule(group).level), -weight(group), -telling(group).length];
  for (const group of sortedBy(groups, order)) {
    const names = telling(group);
    const endsBeside = ([[outcome]]) =>
      (outcome.kind === "exit" || isOfThePackage(outcome, "effect")) && same(outcome.scenarios, group[0].scenarios);
    const saysWhy = isAnError(group[0]) || isOfThePackage(group[0], "warning");
    let hosts = names.map((name) => owners.get(name));
    if (saysWhy) hosts = [entries.find(endsBeside)];
    else if (group[0].kind === "warning" && group[0].what === "added")
      hosts = [entries.find(([[item]]) => carries(item, group))];
    if (hosts[0] && hosts.every((host) => host === hosts[0])) hosts[0].push(group);
    else {
      entries.push([group]);
      for (const name of names.filter((name) => !owners.has(name))) owners.set(name, entries.at(-1));
    }
  }
  return entries;
}

function carries(item, warnings) {
  const warned = warnings.flatMap(({ scenarios }) => scenarios);
  const isWithin = (some, all) => some.every((one) => all.includes(one));
  const isNew = item.what === "added" && CONDITIONS.isAnErrorItem(item);
  return isNew && (isWithin(warned, item.scenarios) || isWithin(item.scenarios, warned));
}

const showsAllOf = (first, others) => telling(first).every((name) => others.flatMap(telling).includes(name));

const sawTheSame = (probeWords, group) =>
  group.some((delta) => isNamed(delta, probeWords) || isDescribed(delta, probeWords));

function isNamed({ kind, what, leaf, name, after, gone }, probeWords) {
  if (["call", "run"].includes(kind) && after.note?.trim().split(/\s+/).length > LEAST_WORDS)
    return probeWords.includes(after.note);
  if (kind === "flag" && what === "values" && gone.length)
    return gone.every((value) => isTelling(value) && probeWords.includes(`\`${value}\``));
  if (what !== "removed" && !same(after.values, ["refused"])) return false;
  const names = { command: `codex ${name}`, offered: withoutPrefix(leaf, "calls.") };
  const own = names[kind] ?? (/^(flag|method|config|setting)$/.test(kind) ? leaf : "");
  return isTelling(own) && new RegExp(`(?<![\\w-])${own.replace(/[^\w\s]/g, "\\$&")}(?![\\w/-])`).test(probeWords);
}

function isDescribed({ kind, name, leaf }, probeWords) {
  if (!["effect", "loads", "exit", "mcp"].includes(kind)) return false;
  const words = wordsOf(kind === "mcp" ? name : upTo(leaf, " at the effort "));
  const [own, theirs] = [unique(words).filter((word) => word !== "loaded"), wordsOf(probeWords)];
  return own.length >= LEAST_WORDS && own.every((word) => theirs.includes(word));
}

function telling(group) {
  if (IN_WORDS.includes(group[0].kind)) return [];
  const removed = group.filter(({ what }) => what === "removed");
  const names = (removed.length ? removed : group).map(markOf);
  return names.every((name) => isTelling(name[1])) ? unique(names.map((name) => JSON.stringify(name))) : [];
}

function markOf({ kind, what, leaf, fact, gone, come }) {
  const name = inSnakeCase(["flag", "method", "notification"].includes(kind) ? leaf : lastWord(fact));
  if (what !== "values") return [what, name];
  const values = [...gone, ...come];
  const areLong = values.length > 2 || values.every((value) => isTelling(value) || value.length >= 10);
  return [what, ["", ...gone, "to", ...come].map(inSnakeCase).join("_"), ...(areLong ? [] : [name])];
}
