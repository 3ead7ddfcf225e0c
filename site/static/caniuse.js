"use strict";

const MOST_LISTED = 30;
const UNLISTED = new Set(NEEDS.unlisted);
const LISTED = NAMES.filter((name) => !UNLISTED.has(name));
const NOT_RECORDED = new Set(["probe", ...NEEDS.declaredKinds]);
// What a release declares comes first, and then the shortest names.
const RANKED = LISTED.map((name) => ({
  name,
  lower: name.toLowerCase(),
  isRecorded: !NOT_RECORDED.has(kindOf(name)),
})).sort((one, other) => one.isRecorded - other.isRecorded || one.name.length - other.name.length);
const lookup = byId("lookup");
let ticked;

const probeOf = (need) => PROBES.find(({ id }) => `probe:${id}` === need);

function toggle(need) {
  if (!ticked.delete(need)) ticked.add(need);
  for (const box of document.querySelectorAll("#items input")) box.checked = ticked.has(box.value);
  answer();
}

function listItem(need) {
  const box = el("input", { type: "checkbox", value: need, checked: ticked.has(need), change: () => toggle(need) });
  const label = el("label", {}, box, " ", el("code", {}, need));
  const [name] = splitNeed(need) ?? [];
  if (!name) return el("li", {}, label, el("p", { class: "hint" }, `All ${resolveNeed(need).length} that match`));
  const probe = probeOf(need);
  const more = el(
    "a",
    { class: "aside", href: probe ? probeUrl(probe) : itemUrl(name), "aria-label": `link to ${need}` },
    "link",
  );
  return el("li", {}, label, more, probe && el("p", {}, prose(probe.behaviour)), supportStrip(need));
}

// What was typed, if it is a need as it stands or a probe's area.
function typedNeeds(typed) {
  const need =
    typed &&
    [typed.replace(/^(?:--)?(?:uses[= ]|(probe)[= ])/, (_, probe) => (probe ? "probe:" : "")), `probe:${typed}`].find(
      (guess) => resolveNeed(guess).length,
    );
  const resolved = need ? resolveNeed(need) : [];
  return [...(resolved.length > 1 ? [need] : []), ...resolved];
}

// One answer for a whole command line: where all of it works, and what stands in the way on the newest release.
function wholeVerdict({ needs, strange }) {
  const { range, newest } = assess(needs);
  const subject = strange.length ? "what was understood of this" : "all of this";
  const obstacle = (need) => {
    const last = RELEASES.findLast((one) => one.stable && supportOf(need, one).answer === "met");
    const next = last && RELEASES.find((one) => one.stable && one.measured && one.index > last.index);
    const notes = next && [" ", link(releaseUrl(next), `What changed in ${next.name}`)];
    return el("li", {}, el("code", {}, need), `: ${supportOf(need, NEWEST).why}.`, notes);
  };
  const unmet = needs.filter((need) => supportOf(need, NEWEST).answer !== "met");
  const isRefused = unmet.some((need) => supportOf(need, NEWEST).answer === "unmet");
  const takes = newest === NEWEST ? "takes" : "is not known to take";
  return [
    el(
      "p",
      {},
      el("strong", {}, `Codex ${NEWEST.name} ${isRefused ? "does not take all of this" : `${takes} ${subject}`}.`),
    ),
    unmet.length > 0 && el("ul", { class: "sentences" }, unmet.map(obstacle)),
    newest
      ? el("p", {}, "The releases that take it: ", el("code", {}, range))
      : el("p", {}, "No measured release takes all of it together."),
  ];
}

function search() {
  const { q, kind } = Object.fromEntries(new FormData(lookup));
  const terms = q
    .toLowerCase()
    .replace(/^codex /, "")
    .split(/\s+/)
    .filter(Boolean);
  const containing = terms.length
    ? RANKED.filter(({ lower }) => terms.every((term) => lower.includes(term))).map(({ name }) => name)
    : LISTED;
  const { needs, strange } = understood(q.trim());
  const all = new Set([...typedNeeds(q.trim()), ...needs, ...containing]);
  const found = [...all].filter((need) => !kind || kindOf(need) === kind);
  const [lastWord = ""] = terms.slice(-1);
  const similar = found.length
    ? []
    : LISTED.filter((name) => name.endsWith(` ${lastWord}`) || name.endsWith(`:${lastWord}`));
  const count = similar.length
    ? "No release lists that. These end alike."
    : `${counted(found.length, "item")}${found.length > MOST_LISTED ? `; the first ${MOST_LISTED} are shown` : ""}.`;
  fill(
    byId("found"),
    count,
    strange.length > 0 &&
      !containing.length &&
      el("strong", {}, ` Not understood, and so not judged: ${strange.join(", ")}.`),
    !found.length && [" ", link(searchUrl(q), "Search everything for it")],
  );
  byId("whole").hidden = needs.length < 2;
  fill(byId("whole"), needs.length > 1 && wholeVerdict({ needs, strange }));
  fill(byId("items"), [...found, ...similar].slice(0, MOST_LISTED).map(listItem));
  rememberAll();
}

const uses = () => [...ticked].filter((need) => kindOf(need) !== "probe");
const probeIds = () =>
  [...ticked].filter((need) => kindOf(need) === "probe").map((need) => need.slice("probe:".length));

function rememberAll() {
  remember([
    ...new FormData(lookup),
    ...uses().map((need) => ["uses", need]),
    ...probeIds().map((id) => ["probe", id]),
  ]);
}

function verdict() {
  const strange = [...ticked].filter((need) => !resolveNeed(need).length);
  if (strange.length) return el("p", {}, `No measured release has ${strange.join(", ")}. Remove it to see an answer.`);
  const probes = new Set(probeIds().flatMap(resolveProbes));
  const { range, newest, conflict, excluded } = assess([
    ...new Set(uses().flatMap(resolveNeed)),
    ...NAMES.filter((name) => probes.has(name)),
  ]);
  if (!newest) {
    const entry = ({ need, range }) =>
      el("li", {}, el("code", {}, need), el("span", { class: "cause" }, `met by ${range || "no release"}`));
    return [
      el("p", {}, el("strong", {}, "No measured release meets all of these together:")),
      el("ul", { id: "conflict", class: "sentences" }, conflict.map(entry)),
    ];
  }
  const entry = ({ releases, reasons }) =>
    el(
      "li",
      {},
      span(releases),
      reasons.map(({ need, why }) => el("span", { class: "cause" }, `${need}: ${why}`)),
    );
  const latest = excluded.at(-1);
  const excludesNewer = latest && findRelease(latest.releases[0]).index > newest.index;
  return [
    el(
      "p",
      {},
      "The newest release that meets them is ",
      el("a", { id: "newest", href: releaseUrl(newest) }, el("strong", {}, newest.name)),
      ".",
    ),
    excludesNewer &&
      el(
        "p",
        { class: "hint" },
        `Not ${latest.releases.at(-1)}: `,
        latest.reasons.map(({ need, answer, why }) => `${need}: ${answer === "unmeasured" ? "unknown, " : ""}${why}. `),
      ),
    el("div", { id: "range" }, copyable(range)),
    el("p", { class: "hint" }, "A range speaks only for the releases that this site lists."),
    el(
      "details",
      {},
      el("summary", {}, "Why the others are excluded"),
      el("ul", { id: "excluded", class: "sentences" }, excluded.map(entry)),
    ),
  ];
}

function answer() {
  const chip = (need) =>
    el(
      "li",
      {},
      el("button", { type: "button", "aria-label": `Remove ${need}`, click: () => toggle(need) }, "×"),
      " ",
      el("code", {}, need),
    );
  const file = `uses = ${JSON.stringify(uses())}\nprobes = ${JSON.stringify(probeIds())}`;
  byId("needs").classList.toggle("answered", ticked.size > 0);
  fill(
    byId("answer"),
    ticked.size
      ? [
          verdict(),
          el("ul", { class: "sentences" }, [...ticked].map(chip)),
          el("h3", {}, "As codex-needs.toml, for codex-matrix check"),
          el("pre", {}, file),
        ]
      : el(
          "p",
          { class: "muted" },
          "Tick a flag, a method or a probe. The answer is an npm range, and this page's address shares it.",
        ),
  );
  rememberAll();
}

lookup.addEventListener("input", search);
followTheAddress(() => {
  const probes = asked().getAll("probe");
  ticked = new Set([...asked().getAll("uses"), ...probes.map((id) => `probe:${id}`)]);
  restore(lookup);
  search();
  answer();
});
