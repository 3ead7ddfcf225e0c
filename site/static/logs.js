// What a pasted log says: its error lines, the release that printed it, and the items that Codex refused.
// Needs needs.js, typed-needs.js, words.js and data/search.js.
"use strict";

const MOST_ERROR_LINES = 60;
const MOST_LINES_OF_ADVICE = 5;
const LONGEST_LINE = 2000;
const LONGEST_MESSAGE = 200;
const LEAST_SMALL_WORDS_IN_PROSE = 0.25;
const SOUNDS_WRONG =
  /error|fatal|panic|fail|warn|refus|reject|denied|unknown|unexpected|unrecognized|invalid|cannot|could not|exceed|missing|no longer|disconnect|timed? ?out|abort|\blimit|unable|\bnot (?:found|supported|inside|specified|allowed|permitted)/i;

// Numbers are dropped, because indexes, ports and ids differ between one person's log and another's. Statuses stay.
const phrase = (text) =>
  (
    text
      .toLowerCase()
      .replace(/\\[nt]/g, " ")
      .match(/[a-z]+|\b[45]\d\d\b/g) ?? []
  ).join(" ");
const withoutNames = (text) => phrase(text.replace(/`[^`]*`/g, "").replace(/^warning:/i, ""));
const HEALTHY = SEARCH.healthy.map(withoutNames).filter(Boolean);
const SYMPTOMS = PROBES.flatMap((probe) => probe.symptoms.map(phrase)).filter(Boolean);

const holdsAny = (phrases, text) => phrases.some((one) => text.includes(one));
const isHealthy = (line) => holdsAny(HEALTHY, withoutNames(line));

function isAdviceOfAHealthyLine(lines, index) {
  let start = index;
  while (start > 0 && index - start < MOST_LINES_OF_ADVICE && lines[start].startsWith("- ")) start--;
  return start < index && isHealthy(lines[start]);
}

// Whether a person wrote it: it is full of small words, and does not start as a program's lines do.
function isProse(line) {
  const words =
    line
      .toLowerCase()
      .replace(/['’]/g, "")
      .match(/[a-z]+/g) ?? [];
  const small = words.filter((word) => STOP_WORDS.has(word)).length;
  const isAProgramsLine = /^(\s|[[{$]|\d{2}|(\w+ )?(\w*error|warn(ing)?|info|debug|tip|usage)\b[^ ]*:|For more)/i.test(
    line,
  );
  return words.length >= 4 && small >= LEAST_SMALL_WORDS_IN_PROSE * words.length && !isAProgramsLine;
}

// `text` is what to match: all of a short text, and otherwise the error lines and what a person wrote among them.
function readQuery(typed) {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colour codes begin with one
  const clean = typed.replace(/\x1b?\[[\d;]+m/g, "").trim();
  const release = findRelease(clean.match(/(?:OpenAI Codex|codex-cli|codex_\w+\/)\W*v?(\d+\.\d+\.\d+\S*)/)?.[1] ?? "");
  // A log that went through a one-line field has lost its line ends, so they are put back around what is healthy.
  const restored = SEARCH.healthy.reduce((text, line) => text.replaceAll(line, `\n${line}\n`), clean).trim();
  const lines = restored
    .split(/\r?\n/)
    .map((line) => line.slice(0, LONGEST_LINE))
    .filter((line) => !/^\s*(warning:)?\s*$/i.test(line))
    .filter((_, index, all) => !isAdviceOfAHealthyLine(all, index));
  const isShort = lines.length <= 1 && clean.length <= LONGEST_MESSAGE;
  // After Codex's banner, what reads as prose is a prompt or a reply.
  const banner = lines.findIndex((line) => /OpenAI Codex \(?v\d/.test(line));
  const described = lines.slice(0, banner < 0 ? undefined : banner).filter((line) => isProse(line) && !isHealthy(line));
  const isLog = !isShort && !described.length;
  const holdsSymptom = (line) => holdsAny(SYMPTOMS, phrase(line));
  // An error goes on in the indented lines beneath it, and in those that say where it was.
  const continues = (line, index) =>
    /^(\s|Caused by|(\[.*\] )?in `)/.test(line) &&
    lines.slice(Math.max(0, index - 3), index).some((above) => SOUNDS_WRONG.test(above));
  const errors = lines.filter(
    (line, index) => (SOUNDS_WRONG.test(line) || continues(line, index) || holdsSymptom(line)) && !isHealthy(line),
  );
  const distinct = [...new Map(errors.map((line) => [phrase(line), line])).values()];
  const telling = distinct.filter((line, index) => index >= distinct.length - MOST_ERROR_LINES || holdsSymptom(line));
  return {
    whole: clean,
    text: isShort ? clean : [...new Set([...described.slice(0, MOST_ERROR_LINES), ...telling])].join("\n"),
    isLog,
    release,
    lastLine: lines.length > 1 && lines.at(-1).trim(),
    isHealthy: isShort && isHealthy(clean),
  };
}

// The program and the subcommand in the usage line that follows a refusal. Other tools in the log have their own.
function usageAfter(refusal, whole) {
  const start = whole.indexOf(refusal);
  const near = start < 0 ? "" : whole.slice(start, start + 500).split(/\n\s*error\b/i)[0];
  const [, program = "codex", command] = near.match(/\bUsage: (\S+)((?: [a-z][\w-]*)*)/) ?? [];
  return { isCodex: program.startsWith("codex"), command: command?.trim() };
}

const NAMES_BY_KIND = Map.groupBy(NAMES, kindOf);
const namesOf = (kinds, test) => kinds.flatMap((kind) => NAMES_BY_KIND.get(kind)?.filter(test) ?? []);
const endsIn = (word) => (name) => name.endsWith(word) && ": .".includes(name.at(-word.length - 1));
const withValue = (names, value) => names.map((name) => `${name}=${value}`).filter(splitNeed);

const ownName = (kind, word, command) => `${kind}:${[command, word].filter(Boolean).join(" ")}`;
const inCommand = (kind, word, command) =>
  command === undefined ? namesOf([kind], endsIn(word)) : [ownName(kind, word, command)].filter(isName);

// A flag that the command in the log's usage line never had, and that others have.
const misplaced = (flag, command) =>
  command === undefined || isName(ownName("flag", flag, command)) ? [] : namesOf(["flag"], endsIn(flag));

function variantNeeds(word, key) {
  if (isName(`method:${word}`)) return [`method:${word}`];
  const setting = `setting:${key} = "${word}"`;
  if (isName(setting)) return [setting];
  return withValue(
    key ? namesOf(["config"], endsIn(key)) : namesOf(["field", "config"], (name) => !name.includes(" result")),
    word,
  );
}

const UNKNOWN_KEY = /unknown config(?:uration)? (?:field|key) [`']([\w.-]+)[`']|`([\w.-]+)` is ignored/g;

// Also a key within a map, such as `mcp_servers.github.cwd`.
function keyNeeds(key) {
  const { needs, strange } = settingNeeds(key);
  return strange.length ? [] : needs;
}

const strangeKeys = ({ text }) =>
  [...new Set([...text.matchAll(UNKNOWN_KEY)].map(([, one, other]) => one ?? other))].filter(
    (key) => !keyNeeds(key).length,
  );

// How Codex words each refusal, the needs that it may be about, and what is wrong if they are not simply lacking.
const REFUSALS = [
  [/unexpected argument '(-[\w-]+)'?/g, ([, flag], command) => inCommand("flag", flag, command)],
  [/unexpected argument '(-[\w-]+)'?/g, ([, flag], command) => misplaced(flag, command), "misplaced"],
  [
    /(?:unrecognized subcommand|unexpected argument) '([a-z][\w-]*)'/g,
    ([, word], command) => inCommand("command", word, command),
  ],
  [
    /invalid value '([^']*)' for '(-[\w-]+)/g,
    ([, value, flag], command) => withValue(inCommand("flag", flag, command), value),
  ],
  [/unknown variant `([^`]+)`(?:[^\n]*?\sin `([\w.-]+)`)?/g, ([, word, key]) => variantNeeds(word, key)],
  [/(?:method not found|unknown method)\W+([\w/]+)/gi, ([, word]) => namesOf(["method"], endsIn(word))],
  [/unknown feature(?: flag| key)?(?: in config)?\W+(\w+)/gi, ([, word]) => namesOf(["feature"], endsIn(word))],
  [UNKNOWN_KEY, ([, one, other]) => keyNeeds(one ?? other)],
  [
    /Invalid request: missing field `(\w+)`/g,
    ([, word]) => namesOf(["field"], (name) => name.endsWith(` ${word}`)),
    "required",
  ],
  [
    /([\w.]+ = "[^"]*")`? is no longer supported/g,
    ([, setting]) => namesOf(["setting"], (name) => name.includes(setting)),
  ],
];

// Each with the words that led to it. Of several candidates, those that could cause the refusal come first.
function refusedNeeds({ text, whole, release }) {
  const joined = text.replace(/\n\s*(?:\[.*\] )?in `/g, " in `");
  const couldCause = (need, fault) => {
    const { answer, required } = supportOf(need, release ?? NEWEST);
    return { misplaced: answer === "met", required }[fault] ?? answer !== "met";
  };
  return REFUSALS.flatMap(([pattern, candidates, fault]) =>
    [...joined.matchAll(pattern)].flatMap((found) => {
      const { isCodex, command } = usageAfter(found[0], whole);
      const needs = (isCodex ? candidates(found, command) : []).sort((one, other) => one.length - other.length);
      const likely = needs.filter((need) => couldCause(need, fault));
      const quote = found[0].split(", expected")[0];
      return (likely.length ? likely : needs).map((need) => ({
        need,
        quote,
        fault,
        command,
        isOneOfMany: command === undefined && kindOf(need) === "flag" && likely.length < needs.length,
        isCertain: needs.length === 1 && !fault,
      }));
    }),
  );
}
