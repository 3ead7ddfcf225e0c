// Probe results by release. Needs data/matrix.js.
"use strict";

const RELEASES = MATRIX.releases.map((release, index) => ({ ...release, index }));
const PROBES = MATRIX.probes.map((probe) => ({
  ...probe,
  cells: probe.results.flatMap(([count, state, word, formerCode, message]) =>
    Array(count).fill({
      state,
      word,
      formerCode,
      stale: Boolean(formerCode),
      message,
      verdict: ["pass", "fail", "unsupported"].includes(state) ? state : null,
      label: word + (formerCode ? " (stale)" : ""),
      css: word.replace(" ", "-") + (formerCode ? " stale" : ""),
    }),
  ),
}));
const NEWEST = RELEASES.find((release) => release.name === MATRIX.newest);

const names = (releases) => releases.map((release) => release.name);
const probeUrl = (probe) => `${ROOT}probes/${probe.id}/index.html`;
const releaseUrl = (release) => `${ROOT}versions/${release.name}/index.html`;
const symbol = (cell) => el("span", { "aria-hidden": true }, MATRIX.symbols[cell.word]);
const pill = (cell) => el("span", { class: `pill ${cell.css}` }, symbol(cell), ` ${cell.label}`);

// Takes what people paste: "codex-cli 0.158.0", "rust-v0.158.0", "0.158" or "latest".
function findRelease(typed) {
  if (typed.trim() === "latest") return NEWEST;
  const [number] = typed.replace(/-(linux|darwin|win32)-\w+/, "").match(/\d+\.\d+(\.\d+(-[\w.]+)?)?/) ?? [];
  return (
    RELEASES.find((release) => release.name === number) ??
    RELEASES.findLast((release) => release.stable && release.name.startsWith(`${number}.`))
  );
}

// The twin of `_probe_changes` in matrix/analysis/diff.py; a test holds them equal.
function* probeChanges(from, to) {
  for (const probe of PROBES) {
    const [before, after] = [probe.cells[from.index], probe.cells[to.index]];
    const sameCode = before.formerCode === after.formerCode;
    if (before.verdict && before.verdict === after.verdict && sameCode) continue;
    let section = "other_verdicts";
    if (!before.verdict || !after.verdict || !sameCode) section = "not_compared";
    else if (before.verdict === "pass") section = "breaks";
    else if (before.verdict === "fail" && after.verdict === "pass") section = "fixes";
    const cause = section !== "not_compared" && after.message ? `: ${after.message}` : "";
    yield { section, name: probe.id, detail: `${before.label} → ${after.label}${cause}`, url: probeUrl(probe) };
  }
}
