// What a pasted log says: its error lines, the release that printed it, and the items that Codex refused.
// Needs needs.js and data/search.js.
"use strict";

const MOST_ERROR_LINES = 60;
const LONGEST_LINE = 2000;
const LONGEST_DESCRIPTION = 200;
const SOUNDS_WRONG = /error|fatal|panic|fail|warn|refus|reject|denied|unknown|unexpected|unrecognized|invalid|cannot|could not|exceed|missing|no longer|not (?:found|supported)/i;

// Numbers are dropped, because indexes, ports and ids differ between one person's log and another's. Statuses stay.
const phrase = (text) => (text.toLowerCase().replace(/\\[nt]/g, " ").match(/[a-z]+|\b[45]\d\d\b/g) ?? []).join(" ");
const withoutNames = (text) => phrase(text.replace(/`[^`]*`/g, "").replace(/^warning:/i, ""));
const HEALTHY = SEARCH.healthy.map(withoutNames).filter(Boolean);
const SYMPTOMS = PROBES.flatMap((probe) => probe.symptoms.map(phrase)).filter(Boolean);

const isHealthy = (line) => HEALTHY.some((healthy) => withoutNames(line).includes(healthy));

// `text` is what to match. For a log that is its error lines; otherwise it is all that was typed.
function readQuery(typed) {
  const clean = typed.replace(/\x1b?\[[\d;]+m/g, "").trim();
  const release = findRelease(clean.match(/(?:OpenAI Codex|codex-cli|codex_\w+\/)\W*v?(\d+\.\d+\.\d+\S*)/)?.[1] ?? "");
  // A log that went through a one-line field has lost its line ends, so they are put back around what is healthy.
  const restored = SEARCH.healthy.reduce((text, line) => text.replaceAll(line, `\n${line}\n`), clean).trim();
  const lines = restored.split(/\r?\n/).map((line) => line.slice(0, LONGEST_LINE)).filter((line) => !/^\s*(warning:)?\s*$/i.test(line));
  const isLog = lines.length > 1 || clean.length > LONGEST_DESCRIPTION;
  const holdsSymptom = (line) => SYMPTOMS.some((symptom) => phrase(line).includes(symptom));
  // An error goes on in the indented lines beneath it, and in those that say where it was.
  const continues = (line, index) => /^(\s|in `|Caused by)/.test(line) && lines.slice(Math.max(0, index - 3), index).some((above) => SOUNDS_WRONG.test(above));
  const errors = lines.filter((line, index) => (SOUNDS_WRONG.test(line) || continues(line, index) || holdsSymptom(line)) && !isHealthy(line));
  const text = isLog ? [...new Set(errors)].slice(-MOST_ERROR_LINES).join("\n") : clean;
  const command = clean.match(/^Usage: codex((?: [a-z][\w-]*)*)/m)?.[1].trim();
  return { whole: clean, text, isLog, release, command, isHealthy: !isLog && isHealthy(clean) };
}

const NAMES_BY_KIND = Map.groupBy(NAMES, kindOf);
const namesOf = (kinds, test) => kinds.flatMap((kind) => NAMES_BY_KIND.get(kind)?.filter(test) ?? []);
const endsIn = (word) => (name) => name.endsWith(word) && ": .".includes(name.at(-word.length - 1));
const withValue = (names, value) => names.map((name) => `${name}=${value}`).filter(splitNeed);

function inCommand(kind, word, command) {
  const own = `${kind}:${[command, word].filter(Boolean).join(" ")}`;
  return command !== undefined && isName(own) ? [own] : namesOf([kind], endsIn(word));
}

function variantNeeds(word, key) {
  if (isName(`method:${word}`)) return [`method:${word}`];
  const setting = `setting:${key} = "${word}"`;
  if (isName(setting)) return [setting];
  return withValue(key ? namesOf(["config"], endsIn(key)) : namesOf(["field", "config"], (name) => !name.includes(" result")), word);
}

// How Codex words each refusal, and the needs that it may be about.
const REFUSALS = [
  [/unexpected argument '(-[\w-]+)/g, ([, flag], command) => inCommand("flag", flag, command)],
  [/(?:unrecognized subcommand|unexpected argument) '([a-z][\w-]*)'/g, ([, word], command) => inCommand("command", word, command)],
  [/invalid value '([^']*)' for '(-[\w-]+)/g, ([, value, flag], command) => withValue(inCommand("flag", flag, command), value)],
  [/unknown variant `([^`]+)`(?:[^\n]*?\sin `([\w.-]+)`)?/g, ([, word, key]) => variantNeeds(word, key)],
  [/(?:method not found|unknown method)\W+([\w/]+)/gi, ([, word]) => namesOf(["method"], endsIn(word))],
  [/unknown feature(?: flag| key)?(?: in config)?\W+(\w+)/gi, ([, word]) => namesOf(["feature"], endsIn(word))],
  [/unknown (?:configuration )?(?:field|key) `([\w.-]+)`|`([\w.-]+)` is ignored/g, ([, one, other]) => namesOf(["config", "feature"], endsIn((one ?? other).replace(/^features\./, "")))],
  [/Invalid request: missing field `(\w+)`/g, ([, word]) => namesOf(["field"], (name) => name.endsWith(` ${word}`))],
  [/([\w.]+ = "[^"]*")`? is no longer supported/g, ([, setting]) => [`setting:${setting}`].filter(isName)],
];

// Each with the words that led to it. Where the log names its release, needs that are met there cannot be meant.
function refusedNeeds({ text, command, release }) {
  const joined = text.replace(/\n\s*in `/g, " in `");
  return REFUSALS.flatMap(([pattern, candidates]) =>
    [...joined.matchAll(pattern)].flatMap((found) => {
      const needs = candidates(found, command).sort((one, other) => one.length - other.length);
      const unmet = needs.filter((need) => supportOf(need, release ?? NEWEST).answer !== "met");
      const meant = unmet.length ? unmet : needs;
      return meant.map((need) => ({ need, quote: found[0].split(", expected")[0], isCertain: meant.length === 1 }));
    }),
  );
}
