// When a change happened and what to do about it.

class Step {
  constructor(from, to) {
    const between = RELEASES.slice(from.index + 1, to.index).filter((one) => one.stable && !one.unavailable);
    Object.assign(this, { from, to, old: POSITIONS.get(from.name), now: POSITIONS.get(to.name) });
    this.line = from.index < to.index ? [from, ...between, to] : [];
  }

  releaseOf(delta) {
    const last = this.line.slice(0, -1).findLastIndex((release) => !this.isAsNow(delta, release));
    return last >= 0 && this.isAsNow(delta, this.line[last]) === false ? this.line[last + 1] : null;
  }

  byRelease(group) {
    const whats = unique(group.map(({ what }) => what));
    if (this.line.length < 3 || ruleFor(group[0]).level === "info" || whats.length > 1) return [group];
    const firsts = Map.groupBy(group, ({ fact }) => fact);
    return gatheredBy(group, ({ fact }) => this.releaseOf(firsts.get(fact)[0])?.name);
  }

  apart(groups) {
    if (this.line.length < 3 || groups.length < 2) return [groups];
    const [[lead]] = groups;
    const isItsOwn = (delta) => delta.kind === lead.kind && ruleFor(delta).level !== "info";
    return gatheredBy(groups, ([first]) => this.releaseOf(isItsOwn(first) ? first : lead)?.name);
  }

  firstReleaseOf(leads) {
    const releases = leads.map((delta) => this.releaseOf(delta));
    return releases[0] && sortedBy(releases.filter(Boolean), ({ index }) => [index])[0];
  }

  remedy(lead, groups, cause, release) {
    if (cause?.undo) {
      const lingers = cause.effects.some(({ fact }) => fact.includes("outlives"));
      const also = lingers ? " Stop any process that it has left running, too." : "";
      return `To undo it, set \`${cause.undo}\` in config.toml (tested on ${cause.tested}).${also}`;
    }
    if (
      lead.kind === "feature" &&
      lead.what === "default" &&
      groups[0].every(({ after }) => after.default && !after.note)
    )
      return `To undo it, set ${listsOf()(groups[0].map(({ leaf }) => `features.${leaf} = false`))} in config.toml.`;
    if (lead.kind === "feature" && CONDITIONS.isRefused(lead)) return "Take it out of your commands.";
    if (lead.probe?.workaround && lead.probe.cells[this.to.index].workaroundPassed)
      return `${withoutStops(lead.probe.workaround)} (tested on ${this.to.name}).`;
    const renamed = new Map(groups.flatMap((group) => [...renames(group)]));
    const names = unique(renamed.values());
    const caveat = lead.kind === "database" ? ", whose columns may differ" : "";
    if (names.length)
      return withoutOurValues(lead.kind === "offered" ? ofTools(names) : `Use ${listsOf()(names)}${caveat}.`);
    if (release && release !== this.line[1] && ruleFor(lead).level === "breaking")
      return `The last release without this change is ${this.line[this.line.indexOf(release) - 1].name}.`;
    return null;
  }

  // Null if that is not known.
  isAsNow(delta, release) {
    if (release === this.from) return false;
    if (delta.probe) {
      const { verdict } = delta.probe.cells[release.index];
      return verdict && verdict === delta.after.values[0];
    }
    const item = ITEMS.get(delta.scenarios.length ? `${delta.fact} @${delta.scenarios[0]}` : delta.fact);
    const [then, now] = [factsAt(item, POSITIONS.get(release.name)), factsAt(item, this.now)];
    if (!then || !now) return null;
    if (delta.what === "removed" && delta.before.usable) return !then.usable;
    const wasThere = (value) => then.values.includes(value);
    if (delta.what === "values" && then.usable) return delta.come.every(wasThere) && !delta.gone.some(wasThere);
    return then.usable === now.usable && !differences(delta.fact, then, now).includes(delta.what);
  }
}

function ofTools(names) {
  const namespaceOf = (name) => name.replace(/\.?[^.]*$/, "");
  const places = gatheredBy(names, namespaceOf).map((own) => {
    const namespace = namespaceOf(own[0]);
    return listsOf()(own.map((name) => name.split(".").at(-1))) + (namespace && ` in the namespace \`${namespace}\``);
  });
  return `Where you match the model's tools by name, look for ${places.join(", and for ")}.`;
}
