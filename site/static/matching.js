// Find the probes that a few words, or a pasted log, are about. Needs results.js.
"use strict";

// Numbers are dropped, because indexes, ports and ids differ between one person's log and another's.
const words = (text) => text.toLowerCase().replace(/\\[nt]|\x1b?\[[\d;]+m/g, " ").match(/[a-z]+/g) ?? [];
const pairs = (list) => list.slice(1).map((word, index) => `${list[index]} ${word}`);

const SEARCH_INDEX = PROBES.map((probe) => {
  const causes = [...new Set(probe.cells.filter((cell) => cell.state === "fail").map((cell) => cell.message))];
  return {
    probe,
    symptoms: probe.symptoms.map((text) => pairs(words(text))),
    causes: causes.map((text) => pairs(words(text))),
    text: [probe.id, probe.behaviour, ...probe.symptoms, ...probe.upstream, ...causes].join(" ").toLowerCase(),
  };
});

// Best first. `sure` means that the query holds nearly all of one of the probe's error messages.
function matchProbes(query) {
  const found = new Set(pairs(words(query)));
  const terms = query.toLowerCase().split(/\s+/).filter(Boolean);
  const coverage = (phrases) =>
    Math.max(0, ...phrases.filter((own) => own.length > 1).map((own) => own.filter((pair) => found.has(pair)).length / own.length));
  return SEARCH_INDEX.map(({ probe, symptoms, causes, text }) => {
    const quoted = Math.max(coverage(symptoms), 0.9 * coverage(causes));
    const score = quoted >= 0.6 ? quoted : terms.every((term) => text.includes(term)) ? 0.5 : 0;
    return { probe, score, sure: score >= 0.85 };
  })
    .filter(({ score }) => score)
    .sort((one, other) => other.score - one.score);
}
