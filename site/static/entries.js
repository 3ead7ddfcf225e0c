// Graded changes, as Compare and My version show them. Needs results.js, and diff.js once it is used.
"use strict";

function describeFacts(facts) {
  if (facts.rejected) return facts.note ? `absent (when tried: ${facts.note})` : "absent";
  const marks = [
    ...["hidden", "required", "experimental"].filter((mark) => facts[mark]),
    facts.stage,
    facts.default !== null && `${facts.default ? "on" : "off"} by default`,
    facts.types.join(" or "),
    facts.default_value && `${facts.default_value} by default`,
    facts.values.join(", "),
    facts.size && `${facts.size.toLocaleString("en")} bytes`,
  ];
  return (marks.filter(Boolean).join("; ") || "there") + (facts.note ? ` (${facts.note})` : "");
}

// The facts on both sides, and the rules that gave the level.
function evidence(change, { from, to, audience }) {
  const row = ({ fact, probe, scenarios, before, after }) =>
    el(
      "tr",
      {},
      el(
        "th",
        { scope: "row" },
        link(probe ? probeUrl(probe) : itemUrl(fact), el("code", {}, fact)),
        scenarios.length > 0 && el("span", { class: "cause" }, `Recorded in ${scenarios.join(", ")}`),
      ),
      [before, after].map((facts) => el("td", {}, describeFacts(facts))),
    );
  const heads = ["Fact", from.name, to.name].map((name) => el("th", { scope: "col" }, name));
  const rules = new Set(change.deltas.map(({ rule }) => rule).filter((rule) => rule.level === change.level));
  const address = `${compareUrl(from, to, audience)}&${new URLSearchParams({ change: change.name })}`;
  return [
    change.summary !== change.brief && el("p", {}, prose(change.summary)),
    el("table", { class: "list facts" }, el("thead", {}, el("tr", {}, heads)), el("tbody", {}, change.deltas.map(row))),
    el(
      "p",
      { class: "hint" },
      [...rules].map(({ why }) => [prose(why), " "]),
      link(address, "Link to this change"),
    ),
  ].filter(Boolean);
}

function entryList(changes, pair) {
  const item = (change) => {
    const since = change.release && change.release !== pair.to.name && `since ${change.release}`;
    const about = [...change.audiences.map((audience) => MATRIX.audiences[audience]), since].filter(Boolean);
    return el(
      "li",
      {},
      level(change.isFix ? "fixed" : change.level),
      el(
        "div",
        {},
        el("span", { class: "summary" }, prose(change.brief)),
        change.remedy && [" ", el("span", { class: "remedy" }, prose(change.remedy))],
        foldOut(`${about.join(" · ")} · Evidence`, () => evidence(change, pair), { class: "about", open: pair.isOpen }),
      ),
    );
  };
  return el("ul", { class: "entries" }, changes.map(item));
}

function tally(changes) {
  const count = (name) => changes.filter((change) => (change.isFix ? "fixed" : change.level) === name).length;
  return ["breaking", "risky", "fixed"].map((name) => [level(name, `${count(name)} ${name}`), " "]);
}

// Silence about the rest is no finding, so this stands beside every answer.
function lookedAt({ from, to, audience }) {
  const probes = PROBES.filter(concerns(audience));
  const unjudged = probeSections(from, to).not_compared.filter(concerns(audience)).length;
  const [all, missing] = [Object.keys(SURFACE.scopes), notRecorded(from, to)];
  const scenarios = all.filter((scope) => scope.startsWith("@") && !missing.includes(scope)).length;
  return [
    `Compared on ${counted(probes.length - unjudged, "probe")} and ${counted(scenarios, "recorded scenario")}.`,
    unjudged > 0 && ` ${counted(unjudged, "probe")} had no verdict, or a stale one, on one side.`,
    missing.length > 0 &&
      ` There may be more, since these are not known on both sides: ${missing.join(", ").replaceAll("@", "")}.`,
  ];
}
