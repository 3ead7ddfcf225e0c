// Which changes share an entry.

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

const isAnUntracedDefault = ({ cause, probes, groups }) =>
  !cause &&
  !probes &&
  groups[0][0].kind === "feature" &&
  (ruleFor(groups[0][0]).id === "default-changed" || CONDITIONS.isForcedOn(groups[0][0]));
