// What one release changes from another, graded, with one entry for each cause.

const [EFFECTS_IN_BRIEF, MOST_BREAKS_IN_BRIEF] = [2, 4];

// For two releases that start. With an `audience`, only what concerns it.
function gradedChanges(from, to, audience) {
  const step = new Step(from, to);
  const hasStopped = ({ name, level }) => kindOf(name) === "start" && level === "breaking";
  const order = (change) => [!hasStopped(change), -change.weight, -change.audiences.length, change.name];
  const changes = drafts(step).map((draft) => finished(draft, step));
  return sortedBy(changes, order)
    .filter(({ audiences }) => !audience || audiences.includes(audience))
    .map((change, index) => ({
      ...change,
      isHeadline: index < SURFACE.mostHeadlines && change.weight >= SURFACE.leastForAHeadline,
    }));
}

function probeDeltas({ from, to }) {
  const { breaks, fixes, other_verdicts: others } = probeSections(from, to);
  return [...breaks, ...fixes, ...others].map((probe) => {
    const cells = [from, to].map(({ index }) => probe.cells[index]);
    const sides = cells.map(({ verdict, message }) => factsFrom({ values: [verdict], note: message || null }));
    const given = probe.level === "risky" ? "STOPS_NOTHING" : null;
    return { ...newDelta(`probe:${probe.id}`, "", "values", ...sides), probe, given };
  });
}

function drafts(step) {
  const found = deltas(step.old, step.now);
  const told = new Set(withoutEchoes(found));
  const causes = knownCauses(found, step.old, step.now).filter(
    ({ trigger, effects }) => trigger.kind !== "feature" || effects.some((one) => told.has(one)),
  );
  const all = causes.map((cause) => ({ cause, groups: gathered(cause.effects.filter((one) => told.has(one))) }));
  for (const delta of causes.flatMap(({ trigger, effects }) => [trigger, ...effects])) told.delete(delta);
  const ofProbes = probeDrafts(step);
  const declared = [];
  const byName = joined(gathered([...told]).flatMap((group) => step.byRelease(group)));
  for (const groups of byName.flatMap((groups) => step.apart(groups))) {
    const host = ofProbes.find(({ probes }) => probes.some((probe) => saw(step, probe, groups[0])));
    if (host) host.groups.push(...groups);
    else if (areOnlyDeclared(groups.flat(), found)) declared.push(groups);
    else all.push({ groups });
  }
  const byRelease = gatheredBy(declared, ([[first]]) => step.releaseOf(first)?.name);
  return [...ofProbes, ...all, ...byRelease.map((entries) => ({ groups: entries.flat(), isOnlyDeclared: true }))];
}

function probeDrafts(step) {
  const all = [];
  for (const probe of sortedBy(probeDeltas(step), (delta) => [LEVELS.indexOf(ruleFor(delta).level)])) {
    const host = all.find(({ probes }) => brokeTogether(step, probes[0], probe));
    if (host) host.probes.push(probe);
    else all.push({ probes: [probe], groups: [] });
  }
  return all;
}

function brokeTogether(step, one, other) {
  const [ours, theirs] = [one.probe, other.probe];
  const [error, otherError] = [one, other].map(({ after }) => beyond(after.note ?? "", ": "));
  const shareACause =
    ours.upstream.some((report) => theirs.upstream.includes(report)) || (error && error === otherError);
  const areKin = shareACause && !ours.workaround && !theirs.workaround;
  const haveBroken = [one, other].every((delta) => ruleFor(delta).level !== "info");
  return areKin && haveBroken && step.releaseOf(one) === step.releaseOf(other);
}

function saw(step, delta, group) {
  const [ours, theirs] = [delta, group[0]].map(ruleFor);
  const goesWith = ours.isAFix === theirs.isAFix && (ours.level === "info") === (theirs.level === "info");
  const words = `${delta.probe.behaviour} ${delta.after.note ?? ""} ${delta.before.note ?? ""}`;
  const isTheSame = (one) => delta.probe.about.includes(one.fact) || sawTheSame(words, [one]);
  return goesWith && group.some((one) => isTheSame(one) && step.releaseOf(one) === step.releaseOf(delta));
}

function finished(draft, step) {
  const { probes = [] } = draft;
  const own = [...probes, draft.cause?.trigger, ...draft.groups.flat()].filter(Boolean);
  const parts = draft.cause
    ? []
    : draft.groups.map(([first]) => first).filter((one) => ruleFor(one).level === "breaking");
  const [lead, { level }, release] = [own[0], gravestRule(own), step.firstReleaseOf([own[0], ...parts])];
  const facts = own.slice(probes.length);
  const grave = facts.filter((delta) => ruleFor(delta).level !== "info");
  const heaviestFirst = sortedBy(grave.length && !draft.cause ? grave : facts, (delta) => [-weight([delta])]);
  const audiences = unique([
    ...probes.flatMap(({ probe }) => probe.audiences),
    ...heaviestFirst.flatMap(audiencesOf),
    ...(isAnUntracedDefault(draft) ? AUDIENCES.filter((one) => one !== "packagers") : []),
  ]);
  return {
    name: lead.fact,
    level,
    audiences: isForEveryone(lead) && lead.kind !== "start" ? inTheirOrder(audiences) : audiences,
    summary: text(draft, step, listsOf()),
    brief: text(draft, step, listsOf(5)),
    remedy: level === "info" ? null : remedyOf(draft, lead, step, release),
    release: release?.name ?? null,
    isFix: level === "info" && ruleFor(lead).isAFix,
    weight: weight(own),
    deltas: own,
  };
}

const remedyOf = ({ groups, cause, isOnlyDeclared }, lead, step, release) =>
  isOnlyDeclared ? SURFACE.newValues.remedy : step.remedy(lead, groups, cause, release);

const STILL_IN_EFFECT = " What it was seen to bring is still there, so whoever had turned it off now has it on.";
const UNTRACED =
  " No recorded change was traced to that, so it is not known whom it affects." +
  " Suspect it if you meet a change that no other entry explains.";
const MAY_ONLY_BE_UNSEEN = ["read-value-removed", "not-met-in-a-walk"];
const MAY_NEED_A_SETTING = ["request", "header", "rollout", "event", "hook"];
const isExperimental = ({ before, after }) =>
  (before.usable || after.usable) && [before, after].every((one) => !one.usable || one.experimental);
const isAnUntracedDefault = ({ cause, probes, groups }) =>
  !cause &&
  !probes &&
  groups[0][0].kind === "feature" &&
  (ruleFor(groups[0][0]).id === "default-changed" || CONDITIONS.isForcedOn(groups[0][0]));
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
  if (draft.cause) return ofACause(draft.cause.trigger, groups, lists) + survivingKey(draft.cause.trigger, step);
  if (draft.isOnlyDeclared)
    return [SURFACE.newValues.lead, ...groups.map((one) => ofNewValues(one, usersOf(one, step), lists))].join(" ");
  const [first, ...others] = groups;
  const [users, kept] = [usersOf(first, step), keptWithAnotherModel(first, step)];
  const subject = unique(first.map(({ owner }) => owner)).length > 1 ? "They are" : "It is";
  const lives = first[0].kind === "feature" && first.every((one) => isStillInEffect(one, step.old, step.now));
  const said =
    sentence(first, lists).replace(FATE_UNKNOWN, lives ? STILL_IN_EFFECT : FATE_UNKNOWN) +
    (isAnUntracedDefault(draft) ? UNTRACED : "") +
    (first[0].kind === "permission" ? otherFrontEnds(first[0], audiencesOf(first[0])) : "") +
    (kept.length ? ` A custom provider and model still get ${lists(kept)}.` : "") +
    (users.length ? ` ${subject} used by ${listsOf(lists.most && 3)(users)}.` : "") +
    (first[0].what !== "marks" && first.every(isExperimental) ? " This is part of the experimental API." : "");
  if (isForEveryone(first[0])) return said;
  const isAWarning = ({ kind }) => kind === "warning";
  const newErrors = others.flat().filter((delta) => isAWarning(delta) && delta.what === "added");
  const errors = newErrors.map(({ leaf }) => codexSays(leaf));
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
  return told + withoutOurValues(errors.join("")) + also + ending;
}

function keptWithAnotherModel(group, step) {
  const gone = group.filter(
    ({ what, scenarios }) => what === "removed" && scenarios.includes(SURFACE.defaultsScenario),
  );
  const inCustom = (fact) => usableAt(ITEMS.get(`${fact} @${SURFACE.customModelScenario}`), step.now);
  const custom = new Map(gone.map(({ leaf, fact }) => [leaf, inCustom(fact)]));
  return [...custom.keys()].filter((name) => custom.get(name) && withoutOurValues(name) === name);
}

function ofACause(trigger, groups, lists) {
  const again = groups.flat().filter(({ fact, what }) => fact === trigger.fact && what === trigger.what);
  const repeats = ({ fact, come }) => fact === trigger.fact || (come.length > 0 && same(come, trigger.come));
  const factsOf = (group) => unique(group.map(({ fact, what }) => `${what} ${fact}`)).sort();
  const firsts = gatheredBy(groups, factsOf).map(([group]) => group);
  const told = firsts.filter(([first]) => !repeats(first) && !MAY_ONLY_BE_UNSEEN.includes(ruleFor(first).id));
  const effects = told.filter(([{ kind }]) => kind !== "shows").map((group) => sentence(group, lists));
  const labels = told.flat().filter(({ kind }) => kind === "shows");
  if (labels.length) effects.push(ofSlashScreens(labels, lists));
  const breaks = told.filter(([first]) => ruleFor(first).level === "breaking").length;
  const more = effects.length - Math.max(EFFECTS_IN_BRIEF, Math.min(breaks, MOST_BREAKS_IN_BRIEF));
  if (lists.most && more > 1) effects.splice(-more, more, `It brings ${more} smaller changes too.`);
  if (effects.length) effects[0] = `As a result, in the turns that we record, ${uncapitalised(effects[0])}`;
  return [sentence([trigger, ...again], lists).replace(FATE_UNKNOWN, ""), ...effects].join(" ");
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
  return unique(methods).filter((name) => ITEMS.has(`method:${name}`) || ITEMS.has(`notification:${name}`));
}
