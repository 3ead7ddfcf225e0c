// What one release changes from another, graded, with one entry for each cause.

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
