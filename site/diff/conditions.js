// What the grading rules ask about a change.

const WORKS = ["accepted", "ok", "exit 0", "yes", "ran", "loaded", "has its effect"];
const DEAD_ENDS = ["refused", "never exits", "no answer", "ends the server", "no session"];
const NEITHER =
  /can write to (?!the workspace)|asks (about|before)|is retried|is on stderr|^effect:the times|a hook (runs in|has its)|sets the default/;
const WITHDRAWN = /no longer|not supported|do(es)? not support|unsupported|not implemented|does not know it/;
const FREE_TEXT = /(id|name|model|description|title|preview|slug|upgrade|message|label|version|\*)(\[\])?$/i;
const MODEL_DEFAULTS = ["request:model", "request:reasoning.effort", "request:service_tier"];
const POLICY = /^rollout:turn_context (approval_policy|approvals_reviewer|sandbox_policy(\.mode|\[[\w-]+\]))$/;

const hasAWantedState = ({ kind, fact }) => kind !== "handling" && !(kind === "effect" && NEITHER.test(fact));
const isReplaced = (delta) => delta.what === "values" && delta.come.length > 0 && delta.gone.length > 0;

function isWanted(delta, { values: [outcome] }) {
  if (delta.kind === "effect" && /outlives|keeps drawing/.test(delta.fact)) return outcome === "no";
  return hasAWantedState(delta) && WORKS.includes(outcome);
}

// A condition from Python is its name, followed by what it was made from.
const holds = (delta, [name, ...parts]) => CONDITIONS[name](delta, ...parts);

const CONDITIONS = {
  itIs: (delta, what, ...conditions) => delta.what === what && conditions.every((one) => holds(delta, one)),
  unless: (delta, condition) => !holds(delta, condition),
  given: (delta, circumstance) => delta.given === circumstance,
  goesFrom: ({ what, before, after }, was, now) =>
    what === "values" && (!was || same(before.values, [was])) && (!now || same(after.values, [now])),
  always: () => true,
  hasAnOwner: (delta) => delta.owner,
  isSent(delta) {
    const flow = delta.after.flow ?? delta.before.flow;
    if (flow) return flow !== "received";
    return delta.kind === "field" ? !delta.fact.includes(" result") : KINDS[delta.kind].use === "sent";
  },
  isRead(delta) {
    const flow = delta.after.flow ?? delta.before.flow;
    return flow ? flow !== "sent" : !this.isSent(delta);
  },
  stopsWorking(delta) {
    const [wasDead, isDead] = [delta.before, delta.after].map((facts) => DEAD_ENDS.includes(facts.values[0]));
    const isANewDeadEnd = isDead && !wasDead && ["setting", "loads", "exit"].includes(delta.kind);
    return (isWanted(delta, delta.before) && !isWanted(delta, delta.after)) || isANewDeadEnd;
  },
  startsWorking: (delta) => isWanted(delta, delta.after),
  neverWorked: (delta) => hasAWantedState(delta) && !isWanted(delta, delta.before) && !isWanted(delta, delta.after),
  isOnlyInWalks: ({ scenarios }) => scenarios.length > 0 && scenarios.every((one) => SURFACE.walks.includes(one)),
  isForcedOn(delta) {
    return delta.what === "removed" && this.isAlwaysOn(delta) && !delta.before.default;
  },
  isMissedByAWalk(delta) {
    if (delta.kind === "printed" && !this.isAVariant(delta)) return false;
    if (delta.kind === "warning")
      return this.isOnlyInWalks(delta) && !(delta.what === "added" && delta.fact.includes("deprecated"));
    return this.isOnlyInWalks(delta) && this.losesSomething(delta);
  },
  isTheFormOfStdout: ({ kind, owner, fact }) => kind === "printed" && !owner && !fact.endsWith(", stderr)"),
  isAboutAsking: ({ come, gone }) => [...come, ...gone].includes("asked"),
  mayBeAboutOurValues(delta) {
    const isPlain = DEAD_ENDS.includes(delta.after.values[0]) || WITHDRAWN.test(delta.after.note ?? "");
    return this.isOnlyInWalks(delta) && !isPlain;
  },
  missesOurValue: ({ after }) => /made-up\S* not found|session not found: (made-up|<id>)/.test(after.note ?? ""),
  isNowOnlyNull: ({ after }) => same(after.types, ["null"]),
  isADiagnosis: ({ fact, gone, come }) =>
    fact.startsWith("run:doctor") && same([...gone, ...come].sort(), ["exit 0", "exit 1"]),
  isOurSample: (delta) => / = ("\/etc\/hosts"|100)$/.test(delta.fact),
  isAListForATable: ({ fact, after }) => fact.endsWith("]") && after.note?.includes("expected struct"),
  isADefaultOfTheModel: (delta) =>
    MODEL_DEFAULTS.includes(delta.fact) && isReplaced(delta) && delta.given !== "FOR_A_TITLE",
  isADefaultPolicy: (delta) => POLICY.test(delta.fact) && isReplaced(delta),
  isAboutAnAmount: ({ what }) => ["size", "values"].includes(what),
  grows: ({ what, before, after }) =>
    what === "size"
      ? after.size > before.size
      : what === "values" && Number(after.values[0]) > Number(before.values[0]),
  isAlwaysOn: ({ after }) => after.stage === "removed" && after.default,
  isRefused: ({ after }) => after.rejected && ![null, IGNORED].includes(after.note),
  wasIgnored: ({ before }) => !before.usable && before.note === IGNORED,
  wasStable: ({ before }) => before.stage === "stable",
  isACatchAll: ({ leaf }) => leaf === "[other]",
  isARequestOfTheServer: ({ before, after }) => [before.flow, after.flow].includes("received"),
  endsHarmlessly: ({ after }) => ["accepted", "ignored", "ok"].includes(after.values[0]),
  statesBothDefaults: ({ before, after }) => [before, after].every((one) => one.default !== null || one.default_value),
  isNowHidden: ({ after }) => after.hidden,
  isNowClosed: ({ after }) => after.closed,
  wasExtensible: ({ before }) => before.extensible,
  turnsExperimental: ({ before, after }) => after.experimental && !before.experimental,
  turnsStable: ({ before, after }) => before.experimental && !after.experimental,
  wasOnOffer: ({ before }) => before.default || !["under development", "deprecated"].includes(before.stage),
  losesAValue: ({ what, gone }) => what === "values" && gone.length > 0 && !gone[0].includes("sha256"),
  losesSomething(delta) {
    return delta.what === "removed" || this.losesAValue(delta);
  },
  gainsAValue: ({ come }) => come.length > 0,
  losesAType: ({ before, after }) => before.types.some((type) => !after.types.includes(type)),
  gainsAType: ({ before, after }) =>
    after.types.some((type) => !before.types.includes(type)) && !same(before.types, ["null"]),
  isNowRequired: ({ after }) => after.required,
  wasRequired: ({ before }) => before.required,
  isADeclaredVariant: ({ leaf, kind }) => leaf.startsWith("[") && ["schema", "field", "request"].includes(kind),
  isAVariant: ({ leaf }) => leaf.startsWith("[") && leaf !== "[]",
  isAnErrorItem: ({ leaf }) => leaf === "[error]",
  offersNoUpgrade: ({ after }) => after.values.length === 1 && after.values[0] === "has no upgrade on offer",
  isALabel: ({ kind, leaf }) => kind === "screen" || leaf.includes("“"),
  isBetweenCodexAndOpenai: ({ leaf, fact }) => leaf.startsWith("account, ") || /^request:\w*metadata\./.test(fact),
  isData({ kind, fact, come, given }) {
    if (given === "FOR_A_TITLE") return fact !== "request:model";
    if (kind === "request") return /metadata|_call\]\.name(space)?$/.test(fact);
    const isPlain = come.length > 0 && come.every((value) => /^(\d+|true|false)$/.test(value));
    return isPlain || fact.includes("metadata") || (!["schema", "field"].includes(kind) && FREE_TEXT.test(fact));
  },
  isInACopy({ kind, fact }) {
    if (kind === "home") return fact.endsWith("_migration");
    return (
      ["rollout", "printed"].includes(kind) &&
      /world_state|tools\[|metadata|_history|turn_context summary|^printed:\(debug /.test(fact)
    );
  },
  isNewForACustomModel({ fact, scenarios, what, leaf, given, before }) {
    const isAnOption = scenarios.includes(SURFACE.customModelScenario) && !/^request:(input|\w*metadata)/.test(fact);
    const wasForOthers = what === "added" && (leaf === "[]" || given === "SHOWN_ELSEWHERE");
    return isAnOption && (wasForOthers || (what === "types" && same(before.types, ["null"])));
  },
  isAMarkOfTheIdleScreen: ({ fact }) => fact.startsWith("screen:(idle) (the mark "),
  isNewToAStrictReader({ kind, name, leaf, owner }) {
    if (leaf.startsWith("[") || (kind === "hook" && !owner)) return false;
    if (kind === "header") return /encoding|upgrade/.test(name);
    if (["endpoint", "rollout", "manifest"].includes(kind)) return !owner || name.startsWith("every record");
    if (kind === "request") return !/^\w*metadata\./.test(name);
    if (kind === "mcp" && name.includes("capabilities")) return true;
    return !beyond(name, " ").includes(".") && (has(kind, "STRICT") || name.startsWith("every message"));
  },
  breaksAnExperiment: (delta) =>
    (delta.before.usable ? delta.before : delta.after).experimental &&
    rulesOf(delta).some((rule) => rule.level === "breaking" && holds(delta, rule.when)),
};
