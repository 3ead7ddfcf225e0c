// Probe results by release. Needs data/matrix.js.
"use strict";

const RELEASES = MATRIX.releases.map((release, index) => ({ ...release, index }));
const PROBES = MATRIX.probes.map((probe) => ({
  ...probe,
  cells: probe.results.flatMap(({ count, look, message }) => Array(count).fill({ ...MATRIX.looks[look], message })),
}));
const NEWEST = RELEASES.find((release) => release.name === MATRIX.newest);

const names = (releases) => releases.map((release) => release.name);
const probeUrl = (probe) => `${ROOT}probes/${probe.id}/index.html`;
const releaseUrl = (release) => `${ROOT}versions/${release.name}/index.html`;
const probeLink = (probe) => el("a", { class: "sentence", href: probeUrl(probe) }, prose(probe.behaviour || probe.id));
const releaseLink = (release) => link(releaseUrl(release), release.name);
const compareQuery = (from, to, audience) => `from=${from.name}&to=${to.name}${audience ? `&for=${audience}` : ""}`;
const compareUrl = (from, to, audience) => `${ROOT}compare/index.html?${compareQuery(from, to, audience)}`;
const symbol = (cell) => el("span", { "aria-hidden": true }, cell.symbol);
const pill = (cell) => el("span", { class: `pill ${cell.css}` }, symbol(cell), ` ${cell.label}`);

function itemUrl(item) {
  const strict = encodeURIComponent(item).replace(
    /[!'()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );
  return `${ROOT}caniuse/${item.split(":")[0]}/index.html#${strict.replaceAll("%3A", ":").replaceAll("%2F", "/")}`;
}

// What holds at a release, in a list of [first position, value].
const at = (timeline, release) => timeline.findLast(([start]) => start <= release.index)[1];

// Results from different versions of a probe's code cannot be compared.
function probeSections(from, to) {
  const sections = { breaks: [], fixes: [], other_verdicts: [], not_compared: [] };
  for (const probe of PROBES) {
    const [before, after] = [probe.cells[from.index], probe.cells[to.index]];
    const section =
      before.formerCode === after.formerCode
        ? MATRIX.sections[before.verdict ?? "none"][after.verdict ?? "none"]
        : "not_compared";
    if (section) sections[section].push(probe);
  }
  return sections;
}

const concerns = (audience) => (probe) => !audience || probe.audiences.includes(audience);

// Each probe's sentence, with its cause on `release`.
function probeList(probes, release) {
  const item = (probe) => {
    const { message, verdict } = probe.cells[release.index];
    const denial = verdict !== "pass" && el("strong", {}, "Not so: ");
    return el("li", {}, denial, probeLink(probe), message && el("span", { class: "cause" }, prose(message)));
  };
  return el("ul", { class: "sentences" }, probes.map(item));
}

// The version in what people paste: "codex-cli 0.158.0", "rust-v0.158.0" or "0.158".
const versionIn = (typed) => typed.replace(/-(linux|darwin|win32)-\w+/, "").match(/\d+\.\d+(\.\d+(-[\w.]+)?)?/)?.[0];

// A stable release has overtaken it, so this page's data leaves it out.
const isPastAlpha = (typed) => MATRIX.pastAlphas.includes(versionIn(typed));

function findRelease(typed) {
  if (typed.trim().toLowerCase() === "latest") return NEWEST;
  const number = versionIn(typed);
  return (
    RELEASES.find((release) => release.name === number) ??
    RELEASES.findLast((release) => release.stable && release.name.startsWith(`${number}.`))
  );
}

// The measured stable releases on either side of a version, which need not be listed.
function nearestReleases(typed) {
  const number = versionIn(typed);
  if (!number) return [];
  const order = (release) => release.name.localeCompare(number.split("-")[0], "en", { numeric: true });
  const judged = RELEASES.filter((release) => release.stable && release.measured && !release.startFailure);
  return [judged.findLast((release) => order(release) < 0), judged.find((release) => order(release) >= 0)].filter(
    Boolean,
  );
}

// Why there is nothing to say of a version, and where to look instead.
function notMeasured(typed, offer) {
  const release = findRelease(typed);
  const name = release?.name ?? versionIn(typed);
  if (!name) return [`“${typed}” is not a version. Paste what `, el("code", {}, "codex --version"), " prints."];
  if (isPastAlpha(typed))
    return [
      `${name} is a past alpha. Its bugs and its upgrade are on `,
      link(releaseUrl({ name }), "its own page"),
      ".",
    ];
  const why = release?.unavailable ? `is unavailable: ${release.unavailable}` : "has not been measured";
  const offers = nearestReleases(name).map((near, index) => [index > 0 && " and ", offer(near)]);
  return [`${name} ${why}.`, offers.length > 0 && [" The nearest measured: ", offers, "."]];
}
