// Defaults that a line of config.toml can set back, and the changes that each one caused.

function settingFor(delta) {
  const { kind, what, name, fact, before, after, scenarios, gone, come } = delta;
  if (kind === "feature" && what === "removed") {
    const hasFlipped = Boolean(before.default) !== Boolean(CONDITIONS.isAlwaysOn(delta));
    return before.usable && !before.hidden && hasFlipped && `features.${name} = ${!before.default}`;
  }
  if (kind === "feature" && after.usable && !after.hidden && ["default", "added"].includes(what))
    return Boolean(before.default) !== Boolean(after.default) && `features.${name} = ${!after.default}`;
  if (kind === "config" && what === "default" && before.default_value && after.default_value)
    return `${name} = ${before.default_value}`;
  const isADefault = fact in SURFACE.settingKeys && scenarios.includes(SURFACE.defaultsScenario);
  return isADefault && come.length > 0 && gone.length === 1 && `${SURFACE.settingKeys[fact]} = "${gone[0]}"`;
}

function switches(found) {
  const all = found.filter(settingFor).map((trigger) => ({ trigger, setting: settingFor(trigger) }));
  const byKey = new Map(all.map((one) => [upTo(one.setting, " = "), one]));
  return sortedBy([...byKey], ([key, one]) => [key === "model", one.trigger.kind !== "feature", key]).map(
    ([, one]) => one,
  );
}

function knownCauses(found, old, now) {
  const [causes, all] = [[], switches(found)];
  let unclaimed = found.filter((delta) => all.every(({ trigger }) => trigger !== delta) && canBeTraced(delta, found));
  for (const { trigger, setting } of all) {
    const isRetired = trigger.what === "removed";
    const tests = SURFACE.experiments[setting + (isRetired ? SURFACE.onTheOlder : "")];
    const test = tests?.findLast(({ position }) => old < position && position <= now);
    if (!test?.undone.includes(trigger.fact)) continue;
    const effects = effectsAmong(unclaimed, test.undone);
    if (trigger.kind !== "feature" || effects.some(({ fact }) => fact !== trigger.fact)) {
      unclaimed = unclaimed.filter((delta) => !effects.includes(delta));
      causes.push({ trigger, effects, undo: isRetired ? null : setting, tested: SURFACE.releases[test.position] });
    }
  }
  return causes;
}

function effectsAmong(found, undone) {
  const commands = found.filter(({ kind, fact }) => kind === "shows" && undone.includes(fact)).map(slashCommandOf);
  return found.filter(
    (delta) => undone.includes(delta.fact) || (delta.kind === "shows" && commands.includes(slashCommandOf(delta))),
  );
}

function canBeTraced({ kind, fact }, found) {
  if (kind === "size") return found.filter((other) => other.fact === fact).length === 1;
  return !(kind === "shows" && fact.includes("(the mark "));
}

function isStillInEffect({ leaf }, old, now) {
  const tests = SURFACE.experiments[`features.${leaf} = false`] ?? [];
  const brought = tests.filter(({ position }) => position <= old).flatMap(({ undone }) => undone);
  const items = brought.filter((fact) => kindOf(fact) !== "size").flatMap((fact) => RECORDED.get(fact) ?? []);
  const known = items.map((item) => [factsAt(item, old), factsAt(item, now)]).filter((pair) => pair.every(Boolean));
  return known.some(([, after]) => after.usable) && known.every(([before, after]) => before === after);
}
