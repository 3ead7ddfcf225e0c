// An entry's whole text.

const [EFFECTS_IN_BRIEF, MOST_BREAKS_IN_BRIEF] = [2, 4];
const STILL_IN_EFFECT = " What it was seen to bring is still there, so whoever had turned it off now has it on.";
const UNTRACED =
  " No recorded change was traced to that, so it is not known whom it affects." +
  " Suspect it if you meet a change that no other entry explains.";
const PARTS_OF_A_TURN = ["request", "header", "context", "rollout", "hook", "mcp", "notify", "variable"];
const MAY_ONLY_BE_UNSEEN = ["read-value-removed", "not-met-in-a-walk", "now-also"];
const MAY_NEED_A_SETTING = ["request", "header", "rollout", "event", "hook"];
const isExperimental = ({ before, after }) =>
  (before.usable || after.usable) && [before, after].every((one) => !one.usable || one.experimental);
const otherFrontEnds = (lead, audiences) =>
  ruleFor(lead).level !== "info" && Object.values(USERS_OF).every((one) => audiences.includes(one))
    ? " Other front ends may be hit too."
    : "";
const isForEveryone = (delta) => ruleFor(delta).share === SURFACE.everyone;

function text(draft, step, lists) {
  const groups = sortedBy(draft.groups, (group) => [-weight(group)]);
  if (draft.probes) {
    const facts = groups.map((group) => sentence(group, lists).replaceAll(TOOL_MAY_RETURN, ""));
    const audiences = draft.probes.flatMap(({ probe }) => probe.audiences);
    return [...facts, ...draft.probes.map(probeSummary)].join(" ") + otherFrontEnds(draft.probes[0], audiences);
  }
  if (draft.cause) return ofACause(draft.cause.trigger, groups, step, lists) + survivingKey(draft.cause.trigger, step);
  if (draft.isOnlyDeclared)
    return [SURFACE.newValues.lead, ...groups.map((one) => ofNewValues(one, usersOf(one, step), lists))].join(" ");
  const [first, ...others] = groups;
  const [users, kept] = [usersOf(first, step), keptWithAnotherModel(first, step)];
  const holders = unique(first.map(({ what, leaf, owner }) => (what === "opened" ? leaf : owner)));
  const subject = holders.length > 1 ? "They are" : "It is";
  const lives = first[0].kind === "feature" && first.every((one) => isStillInEffect(one, step.old, step.now));
  const said =
    sentence(first, lists).replace(FATE_UNKNOWN, lives ? STILL_IN_EFFECT : FATE_UNKNOWN) +
    (isAnUntracedDefault(draft) ? UNTRACED : "") +
    (first[0].kind === "permission" ? otherFrontEnds(first[0], audiencesOf(first[0])) : "") +
    (kept.length
      ? ` A model that Codex does not know still gets ${lists(kept)}.`
      : stillInOtherTurns(first, step, lists)) +
    (users.length ? ` ${subject} used by ${listsOf(lists.most && 3)(users)}.` : "") +
    (first[0].what !== "marks" && first.every(isExperimental) ? " This is part of the experimental API." : "");
  if (isForEveryone(first[0])) return said;
  const isAWarning = ({ kind }) => kind === "warning";
  const newErrors = others.flat().filter((delta) => isAWarning(delta) && delta.what === "added");
  const errors = unique(newErrors.map(({ leaf }) => withoutOurValues(codexSays(leaf))));
  const rest = others.filter(([delta]) => !isAWarning(delta));
  const places = otherPlaces(first, rest, lists);
  const isMixed = ["removed", "added"].every((what) => first.some((delta) => delta.what === what));
  const spellings = otherSpellings(first, others);
  const spelled = spellings.length ? `, where it is spelled ${lists(spellings, "or")}` : "";
  const [whole, part] = isMixed ? ["The same loss", "Part of the loss"] : ["The same", "Part of this"];
  const also = places ? ` ${showsAllOf(first, others) ? whole : part} shows in ${places}${spelled}.` : "";
  const mayReturn = MAY_NEED_A_SETTING.includes(first[0].kind) && first.some(({ what }) => what === "removed");
  const moved = first[0].kind === "request" ? ", or its content may have moved" : "";
  const doubt = mayReturn && !kept.length ? ` A setting that we do not try may bring it back${moved}.` : "";
  const scenarios = unique([first, ...others].flat().map((delta) => delta.scenarios.join()));
  const circumstance = scenarios.length === 1 && SURFACE.circumstances[scenarios[0]];
  const tools = others.filter(([{ kind }]) => kind === "offered" && first[0].kind === kind);
  const isRepeated = (text, more) => text.endsWith(TOOL_MAY_RETURN) && more.includes(TOOL_MAY_RETURN);
  const told = tools
    .map((group) => sentence(group, lists))
    .reduce((text, more) => `${isRepeated(text, more) ? text.slice(0, -TOOL_MAY_RETURN.length) : text} ${more}`, said);
  const ending = consequenceOf(first) + (circumstance ? ` ${circumstance}` : doubt);
  return told + errors.join("") + also + ending;
}

function keptWithAnotherModel(group, step) {
  const gone = group.filter(
    ({ what, scenarios }) => what === "removed" && scenarios.includes(SURFACE.defaultsScenario),
  );
  const inCustom = (fact) => usableAt(ITEMS.get(`${fact} @${SURFACE.customModelScenario}`), step.now);
  const custom = new Map(gone.map(({ leaf, fact }) => [leaf, inCustom(fact)]));
  return [...custom.keys()].filter((name) => custom.get(name) && withoutOurValues(name) === name);
}

function ofACause(trigger, groups, step, lists) {
  const again = groups.flat().filter(({ fact, what }) => fact === trigger.fact && what === trigger.what);
  const repeats = ({ fact, come }) => fact === trigger.fact || (come.length > 0 && same(come, trigger.come));
  const factsOf = (group) => unique(group.map(({ fact, what }) => `${what} ${fact}`)).sort();
  const firsts = gatheredBy(groups, factsOf).map(([group]) => group);
  const told = firsts.filter((group) => !repeats(group[0]) && !mayOnlyBeUnseen(group));
  const plain = told.filter(([{ kind }]) => kind !== "shows");
  const effects = plain.map((group) => sentence(group, lists) + stillInOtherTurns(group, step, lists));
  const labels = told.flat().filter(({ kind }) => kind === "shows");
  effects.push(...ofSlashScreens(labels, lists));
  const chosen = inBrief(plain);
  const kept = effects.filter((_, index) => chosen.includes(index));
  const more = effects.length - kept.length;
  if (lists.most && more > 1) effects.splice(0, effects.length, ...kept, `It brings ${more} smaller changes too.`);
  if (effects.length) effects[0] = `As a result, in the turns that we record, ${uncapitalised(effects[0])}`;
  return [sentence([trigger, ...again], lists).replace(FATE_UNKNOWN, ""), ...effects].join(" ");
}

function inBrief(effects) {
  const levels = effects.map(([first]) => ruleFor(first).level);
  const grave = [...effects.keys()].filter((index) => levels[index] !== "info");
  const firsts = gatheredBy(grave, (index) => audiencesOf(effects[index][0])[0]).map(([index]) => index);
  const breaks = levels.filter((level) => level === "breaking").length;
  return [...Array(Math.max(EFFECTS_IN_BRIEF, Math.min(breaks, MOST_BREAKS_IN_BRIEF))).keys(), ...firsts];
}

function mayOnlyBeUnseen(group) {
  const { id } = ruleFor(group[0]);
  return MAY_ONLY_BE_UNSEEN.includes(id) || (id === "read-data-changed" && group.every(CONDITIONS.isOnlyInWalks));
}

function stillInOtherTurns(group, step, lists) {
  const gone = group.filter(({ what, kind }) => what === "removed" && PARTS_OF_A_TURN.includes(kind));
  const kept = gone.filter(({ fact }) => RECORDED.get(fact).some((item) => usableAt(item, step.now)));
  return kept.length
    ? withoutOurValues(` Some other turns still have ${lists(unique(kept.map(({ leaf }) => leaf)))}.`)
    : "";
}

function survivingKey({ kind, what, leaf }, step) {
  const survives = kind === "feature" && what === "removed" && usableAt(ITEMS.get(`config:${leaf}`), step.now);
  return survives ? ` That is without the key \`${leaf}\`, which config.toml still takes outside \`[features]\`.` : "";
}

function probeSummary({ probe, before, after }) {
  const should = probe.behaviour || probe.id;
  if (after.values[0] === "pass") return should;
  const otherwise = after.values[0] === "unsupported" ? "Its feature is gone" : "It fails";
  const what = withoutStops(after.note ?? "") || otherwise;
  const wanted = `${before.values[0] === "pass" ? "What used to work" : "What should work"}: ${should}`;
  return what.startsWith("it ") ? `${wanted} Now ${what}.` : `${wanted} What happens now: ${capitalised(what)}.`;
}

function usersOf(group, step) {
  const types = group.filter(({ kind }) => kind === "schema").map(({ fact }) => ITEMS.get(upTo(fact, /[.[]/)));
  const methods = types.flatMap((type) => factsAt(type, step.now)?.note?.split(" ") ?? []);
  const opened = group.filter(({ what }) => what === "opened").map(({ fact }) => fact.match(METHOD)[1]);
  return unique([...methods, ...opened]).filter(
    (name) => ITEMS.has(`method:${name}`) || ITEMS.has(`notification:${name}`),
  );
}
