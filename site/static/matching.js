// One search over probes, graded changes and items. Needs words.js and logs.js.
"use strict";

// How sure a match is. Only an exact one may be jumped to.
const [EXACT, CLOSE, LOOSE] = [3, 2, 1];
const MOST_OF_A_KIND = { need: 4, probe: 6, change: 4, page: 2 };
const CLOSE_COVERAGE = 0.75;
const LEAST_WORDS_OF_A_PHRASE = 4;
const ENOUGH_WORDS = 4;
const WEIGHT = { ofAChange: 0.5, ofAChangeAfterAnUpgrade: 1.2, ofAProbeThatNeverFailed: 0.7 };
const AFTER_AN_UPGRADE =
  /\b(I|we)('ve| have)? (upgrad|updat)ed\b|\b(after|since)( \w+){0,2} (upgrad|updat)(e|ed|ing)\b/i;
const LEAST_SHARE = { ofWords: 0.25, ofErrorWords: 0.6, ofBestScore: 0.5 };

const PAGES = [
  [
    "sizes",
    "What Codex costs, by release",
    /\b(size|larger|bigger|memory|ram|disk|(mega|giga)bytes|processes|costs?)\b/i,
  ],
  ["permissions", "What a command can do, by sandbox mode and policy", /\b(permissions|sandbox modes?)\b/i],
  ["clients", "Clients by release", /\b(sdks?|clients)\b/i],
];

const causesOf = (probe) => [
  ...new Set(probe.cells.filter((cell) => cell.state === "fail").map((cell) => cell.message)),
];
const GRADED = SEARCH.changes;
const WARNINGS = namesOf(["warning"], (name) => !isHealthy(name));
const CAUSES = new Map(PROBES.map((probe) => [probe, causesOf(probe)]));
const PROBE_WORDS = new WordIndex(
  PROBES.map((probe) => [
    [probe.id, 1],
    [probe.behaviour, 1],
    [probe.keywords, 1.5],
    [probe.symptoms.join(" "), 0.7],
    [CAUSES.get(probe).join(" "), 0.5],
    [SEARCH.probes[probe.id], 0.3],
  ]),
);
const CHANGE_WORDS = new WordIndex(
  GRADED.map(({ summary }) => [
    [summary.replace(/\(seen (in|with) .*| It is used by .*/, "").replace("in place of", "changed default"), 1],
  ]),
);

// An id, or a report as a number, as owner/repo#number or as its address.
function* byReference({ whole, isLog }) {
  const reports = [...whole.matchAll(/([\w.-]+\/[\w.-]+)(?:\/(?:issues|pull|discussions)\/|#)(\d+)/g)].map(
    ([, repo, number]) => `${repo}#${number}`.toLowerCase(),
  );
  const [, number] = whole.match(/^(?:issue )?#?(\d{2,})$/i) ?? [];
  for (const probe of PROBES) {
    const report = probe.upstream.find(
      (own) => reports.includes(own.toLowerCase()) || own.endsWith(`#${number}`) || own === whole,
    );
    // A bare 429 may as well be a status, and a log's link may be Codex's own.
    if (report)
      yield { probe, sureness: isLog || /^\d{1,3}$/.test(whole) ? CLOSE : EXACT, why: `the report ${report}` };
    if (probe.id === whole.toLowerCase()) yield { probe, sureness: EXACT, why: "its id" };
  }
}

// A release, for a text that is little more than its name, and a page of the site that is about one of the text's words.
function* byTitle({ whole, isLog }) {
  const release = /^(codex(-cli)? )?(rust-)?v?\d+\.\d+\S*$/i.test(whole) && findRelease(whole);
  if (release)
    yield { page: { url: releaseUrl(release), title: `Codex ${release.name}` }, sureness: CLOSE, why: "its number" };
  const score = tokens(whole).length <= 3 ? Infinity : 0;
  for (const [folder, title, words] of isLog ? [] : PAGES) {
    const page = { url: `${ROOT}${folder}/index.html`, title };
    if (words.test(whole)) yield { page, sureness: LOOSE, score, why: `the word ${whole.match(words)[0]}` };
  }
}

// The share of a message's pairs of neighbouring words that the text holds.
function coverage(message, text) {
  const words = phrase(message).split(" ");
  if (` ${text} `.includes(` ${words.join(" ")} `)) return words[0] ? 1 : 0;
  const held = words.slice(1).filter((word, index) => text.includes(`${words[index]} ${word}`));
  // Messages that differ only in the name that they quote are about different things.
  const quoted = [...message.matchAll(/`([^`]+)`|'([^']+)'/g)].every(([, one, other]) =>
    text.includes(phrase(one ?? other)),
  );
  return words.length >= LEAST_WORDS_OF_A_PHRASE && quoted ? (0.99 * held.length) / (words.length - 1) : 0;
}

function* byMessage(query) {
  const text = phrase(query.text);
  const best = (messages) =>
    messages.map((message) => [coverage(message, text), message]).sort(([one], [other]) => other - one)[0] ?? [0];
  for (const probe of PROBES) {
    const [[ofSymptom, symptom], [ofCause, cause]] = [best(probe.symptoms), best(CAUSES.get(probe))];
    const there = query.release && probe.cells[query.release.index].state;
    const failsThere = there === "fail" ? 1 : 0;
    // Many causes can print one message, so it is exact only if the log's release has this bug.
    const isExact = ofSymptom === 1 && failsThere;
    if (SEARCH.waiting.includes(query.lastLine) && probe.symptoms.includes(query.lastLine))
      yield { probe, sureness: CLOSE, why: `“${query.lastLine}”, after which nothing follows`, quoted: true };
    else if (ofSymptom === 1 && query.isHealthy)
      yield { probe, sureness: LOOSE, score: Infinity, why: `“${symptom}”, which healthy runs print too` };
    else if (ofSymptom >= CLOSE_COVERAGE && there === "pass")
      yield { probe, sureness: LOOSE, score: Infinity, why: `“${symptom}”, though your release passes this probe` };
    else if (ofSymptom >= CLOSE_COVERAGE)
      yield {
        probe,
        sureness: isExact ? EXACT : CLOSE,
        score: 1 + ofSymptom + failsThere,
        why: `“${symptom}”`,
        quoted: true,
      };
    else if (ofCause >= CLOSE_COVERAGE && there !== "pass")
      yield { probe, sureness: CLOSE, score: ofCause + failsThere, why: `“${cause}”` };
  }
  for (const need of WARNINGS.filter(
    (name) => coverage(name.replace(/^warning:(?:warning:|error:)?/i, ""), text) >= CLOSE_COVERAGE,
  )) {
    yield { need, sureness: CLOSE, why: "a message that was recorded" };
  }
}

// The graded changes that quote this message of Codex's, whatever name it has in place of ours.
function* byQuotation(query) {
  const text = withoutNames(query.text);
  for (const change of GRADED) {
    const [, said] = change.summary.match(/Codex says: “([^”]*`NAME`[^”]*?)(?:\. [^”]*)?”/) ?? [];
    if (said && text.includes(withoutNames(said))) yield { change, sureness: CLOSE, why: `“${said}”`, quoted: true };
  }
}

function* byItem(query) {
  for (const refusal of refusedNeeds(query)) {
    const [sureness, score] = refusal.isCertain ? [EXACT, Infinity] : [CLOSE, 0];
    yield { ...refusal, sureness, score, why: `“${refusal.quote}”`, refused: true };
  }
  if (query.isLog) return;
  const bare = query.text.replace(/^codex /, "");
  const kinds = ["flag", "command", "method", "notification", "feature", "config", "tool"];
  const whole = [query.text, ...kinds.map((kind) => `${kind}:${bare}`)].filter(
    (need) => kindOf(need) !== "probe" && splitNeed(need),
  );
  // A plain word such as "resume" is a command too, but is seldom meant as one.
  const isSpelledAsAName = /[-_/:]|^codex /.test(query.text);
  for (const need of whole) yield { need, sureness: isSpelledAsAName ? CLOSE : LOOSE, score: 0, why: "its name" };
  const typed = !query.text.includes("\n") && /^(\$ |npx )*(@openai\/)?codex .*-|^-c |^[\w.]+ ?=/.test(query.text);
  for (const need of typed ? understood(query.text).needs : [])
    yield { need, sureness: CLOSE, score: 0, why: "its name" };
  for (const word of query.text.match(/--[a-z][\w-]+|\b[a-z]\w*(?:[_/]\w+)+/gi) ?? []) {
    const needs = namesOf([...kinds, "field"], endsIn(word)).sort((one, other) => one.length - other.length);
    for (const need of needs.slice(0, 2))
      yield { need, sureness: word === bare ? CLOSE : LOOSE, score: 0, why: `“${word}”` };
  }
}

// People meet recent changes more often than old ones. The oldest counts half as much as the newest.
const freshness = ({ release }) => (1 + findRelease(release).index / RELEASES.length) / 2;

function* byWords(query) {
  // An error's own wording is mostly words that any bug could have.
  const isError = query.isLog || /^(\S+ )?(error|warning)\b.*:/i.test(query.text);
  const [probes, changes] = [PROBE_WORDS, CHANGE_WORDS].map((index) =>
    index
      .rank(query.text.replace(AFTER_AN_UPGRADE, ""))
      .filter(
        ({ share, words }) =>
          share === 1 ||
          (words.length > 1 && share >= LEAST_SHARE[isError ? "ofErrorWords" : "ofWords"]) ||
          (!isError && words.length >= ENOUGH_WORDS),
      ),
  );
  const ofAChange = AFTER_AN_UPGRADE.test(query.text) ? WEIGHT.ofAChangeAfterAnUpgrade : WEIGHT.ofAChange;
  const hits = [
    ...probes.map(({ number, score, words }) => {
      const probe = PROBES[number];
      return { probe, words, score: score * (CAUSES.get(probe).length ? 1 : WEIGHT.ofAProbeThatNeverFailed) };
    }),
    ...changes.map(({ number, score, words }) => {
      const change = GRADED[number];
      return { change, words, score: score * ofAChange * freshness(change) };
    }),
  ];
  const least = LEAST_SHARE.ofBestScore * Math.max(...hits.map(({ score }) => score));
  for (const hit of hits.filter(({ score }) => score >= least))
    yield { ...hit, sureness: LOOSE, why: `the words ${hit.words.join(", ")}` };
}

// The graded change that took a refused item away, or brought it.
function* byRefusal(query) {
  for (const word of new Set(
    refusedNeeds(query)
      .filter(({ fault }) => fault !== "misplaced")
      .map(({ need }) =>
        need
          .split(/[: .=]/)
          .at(-1)
          .replaceAll('"', ""),
      ),
  )) {
    for (const change of GRADED.filter(({ summary }) =>
      summary.split(" It is used by")[0].replaceAll("`codex ", "`").includes(`\`${word}\``),
    )) {
      yield { change, sureness: LOOSE, score: Infinity, why: `“${word}”` };
    }
  }
}

// The graded change that took away a subcommand which the text names.
function* byCommand({ text, isLog }) {
  for (const [name] of isLog ? [] : text.matchAll(/\bcodex [a-z][a-z-]+/g)) {
    const isAbout = ({ summary }) => summary.startsWith("Codex no longer has") && summary.includes(`\`${name}\``);
    for (const change of GRADED.filter(isAbout)) yield { change, sureness: CLOSE, why: `“${name}”` };
  }
}

// Best first. Each hit has a `probe`, a `change`, a `need` or a `page`, and says `why` it matched.
function findMatches(query) {
  const hits = [byReference, byTitle, byMessage, byQuotation, byItem, byRefusal, byCommand].flatMap((matcher) => [
    ...matcher(query),
  ]);
  if (!hits.some(({ sureness, refused, quoted }) => sureness === EXACT || refused || quoted))
    hits.push(...byWords(query));
  hits.sort((one, other) => other.sureness - one.sureness || Math.sign((other.score ?? 0) - (one.score ?? 0)) || 0);
  const seen = new Set();
  const room = { ...MOST_OF_A_KIND };
  return hits.filter((hit) => {
    const kind = Object.keys(room).find((name) => hit[name]);
    return !seen.has(hit[kind]) && seen.add(hit[kind]) && room[kind]-- > 0;
  });
}
