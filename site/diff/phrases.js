// Small parts that the sentences about changes share.

const WHERE = { exec: "with `codex exec`", "app-server": "in app-server", terminal: "in the terminal" };
const OUR_VALUES = Object.entries(SURFACE.ourValues).map(([pattern, standIn]) => [
  new RegExp(withoutPrefix(pattern, "(?i)"), pattern.startsWith("(?i)") ? "gi" : "g"),
  standIn,
]);

const withoutOurValues = (text) => OUR_VALUES.reduce((said, pair) => said.replace(...pair), text);
const capitalised = (text) => (/^(app-server|config\.toml|\w+\/)/.test(text) ? text : text.replace(/^./u, upperCase));
const upperCase = (text) => text.toUpperCase();
const uncapitalised = (text) => text.replace(/^(?!Codex)[A-Z][a-z]* /, (word) => word.toLowerCase());

// Spells lists of names. With `most`, a longer one is folded.
function listsOf(most) {
  const spell = (names, word = "and", quote = "`") => {
    const shown = !most || names.length <= most + 1 ? names : names.slice(0, most);
    const closing = quote === "“" ? "”" : quote;
    const parts = shown.map((name) => quote + (quote === "`" ? name.replaceAll("`", "'") : name) + closing);
    if (names.length > shown.length) parts.push(`${names.length - shown.length} more`);
    return parts.length > 1 ? `${parts.slice(0, -1).join(", ")} ${word} ${parts.at(-1)}` : parts[0];
  };
  return Object.assign(spell, { most });
}

function seenIn(group) {
  const scenarios = group.flatMap((delta) => delta.scenarios);
  const turns = [SURFACE.customModelScenario, ...SURFACE.withTheDefaultModel].filter((one) => scenarios.includes(one));
  if (["request", "header"].includes(group[0].kind) && same(turns, [SURFACE.defaultsScenario]))
    return " (seen with OpenAI's own provider, and not with a custom one)";
  if (group[0].kind === "handling" && same(unique(scenarios), ["app-server-turns"]))
    return " (seen in app-server, signed in and with the default model)";
  const isCompacted =
    scenarios.includes("compaction") && scenarios.every((one) => ["compaction", "app-server"].includes(one));
  if (["endpoint", "request", "header"].includes(group[0].kind) && isCompacted)
    return " (seen in a session that is compacted, and tried only with OpenAI's own provider)";
  return seenInFrontEnds(group, scenarios);
}

function seenInFrontEnds(group, scenarios) {
  const [{ kind, fact }, frontEnds] = [group[0], unique(group.flatMap(frontEndsOf))];
  const saysWhere = ["effect", "handling"].includes(kind) && /terminal|--listen|--remote/.test(fact);
  if (same(frontEnds, ["terminal"]) && saysWhere)
    return fact.includes("drawing") ? " (seen with the default model)" : "";
  if ([0, FRONT_ENDS.length].includes(frontEnds.length) || frontEnds.includes(null) || KINDS[kind].frontEnd) return "";
  const isCustom =
    scenarios.includes(SURFACE.customModelScenario) &&
    !scenarios.some((one) => SURFACE.withTheDefaultModel.includes(one));
  if (isCustom && same(frontEnds, ["exec"]) && ["request", "rollout", "parameter"].includes(kind))
    return ` (seen ${WHERE.exec} and a model that Codex does not know, but others may be hit too)`;
  const places = FRONT_ENDS.filter((one) => frontEnds.includes(one)).map((one) => WHERE[one]);
  return ` (seen ${places.join(" and ")})`;
}

// A long message is stored cut short, perhaps within a word.
const readable = (message) =>
  [...message].length === 200 ? `${message.slice(0, message.lastIndexOf(" "))} …` : message;

function codexSays(note) {
  const said = withoutStops(readable(note ?? "").replace(/^(?:Error|ERROR|error|warning)(?: \w+ing [\w. ]+)?: /, ""));
  return said ? ` Codex says: “${said}”.` : "";
}
