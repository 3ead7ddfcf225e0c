// Plain sentences for differences that belong together.

const DEFAULTS = { model: "model", effort: "reasoning effort", service_tier: "service tier" };
const DESCRIPTION = /^\((the mark .|braille dots|one of several hints|the terminal exits)\)$/u;
const VARIANT = /^\[[^\]]+]$/;
const TOOL_MAY_RETURN =
  " Other settings may bring it back, or it may have a new name, or show only once the model searches.";
const FATE_UNKNOWN = " Whether what it did is now always on or gone was not measured.";
const unbracketed = (name) => name.replace(/^\((.*?)\)/, "$1");

function sentence(group, lists) {
  const [first] = group;
  if (first.kind === "start") {
    const [name, why] = [SURFACE.frontEndSubjects[first.leaf], first.after.note];
    return why ? `${name} does not start: ${withoutStops(why)}.` : `${name} starts again.`;
  }
  if (first.kind === "cost" || (first.what === "values" && KINDS[first.kind].use === "outcome"))
    return withoutOurValues(outcomeSentence(group, lists));
  const parts = (first.kind === "offered" && byModel(group)) || [["", group]];
  return parts.map(([who, part]) => capitalised(withoutOurValues(new Sentence(part, lists, who).text()))).join(" ");
}

function byModel(group) {
  const only = (one, other) => group.filter(({ scenarios }) => scenarios.includes(one) && !scenarios.includes(other));
  const custom = only(SURFACE.customModelScenario, SURFACE.defaultsScenario);
  const usual = only(SURFACE.defaultsScenario, SURFACE.customModelScenario);
  if (!usual.length || custom.length + usual.length < group.length) return null;
  return Object.entries({ [KINDS.tool.subject]: custom, "The default model": usual }).filter(([, part]) => part.length);
}

function ofSlashScreens(labels, { most }) {
  const lists = listsOf(most && 2);
  return gatheredBy(labels, slashCommandOf).map((own) => {
    const clause = (what, adverb, word) => {
      const names = own.filter((delta) => delta.what === what).map(({ leaf }) => beyond(leaf, ") "));
      return names.length ? [`${adverb} shows ${lists(names, word, "“")}`] : [];
    };
    const clauses = [...clause("removed", "no longer", "or"), ...clause("added", "now", "and")];
    return withoutOurValues(`The terminal's answer to \`${slashCommandOf(own[0])}\` ${clauses.join(", and ")}.`);
  });
}

function otherPlaces(first, groups, lists) {
  const whole = gatheredBy(groups, (group) => group[0].kind).map((own) => own.flat());
  const placeOf = (group) => SURFACE.places[group[0].kind] ?? uncapitalised(new Sentence(group, lists).subject);
  const names = unique(whole.map(placeOf)).filter((name) => name !== placeOf(first));
  return names.length ? lists(names, "and", "") : "";
}

function otherSpellings(first, groups) {
  const names = (deltas) =>
    deltas
      .flatMap(({ what, gone, come, leaf }) => (what === "values" ? [...gone, ...come] : [leaf]))
      .map(withoutOurValues);
  const others = groups.flat().filter(({ kind }) => kind === "schema" && first[0].kind === "schema");
  const joinedBy = first.some(({ what }) => what === "removed") ? "removed" : first[0].what;
  return unique(names(others.filter(({ what }) => what === joinedBy))).filter((name) => !names(first).includes(name));
}

class Sentence {
  constructor(group, lists, who) {
    const owners = unique(group.map(({ owner }) => nameOf(owner)));
    Object.assign(this, { group, lists, who, first: group[0], kind: group[0].kind });
    this.owners = this.kind === "flag" ? owners : owners.filter(Boolean);
  }

  text() {
    const { first } = this;
    if (CONDITIONS.isADefaultOfTheModel(first) || CONDITIONS.isADefaultPolicy(first)) return this.ofADefault();
    if (first.given === "FOR_A_TITLE") return this.ofATitleRequest();
    if (first.kind === "feature") return this.ofFeatures();
    if (first.what === "added" && this.group.every(CONDITIONS.isAnErrorItem))
      return `${this.subject} now prints a warning as an item of type \`error\`, in a run that had no such item.`;
    if (first.kind === "output" && first.what === "values" && ["stdout", "stderr"].includes(first.after.values[0])) {
      const [was, now] = [first.before, first.after].map(({ values }) => values.join(" and "));
      return `${this.subject} now prints ${this.names()} on ${now}, where it used ${was}.`;
    }
    if (first.kind === "writes") return this.ofWrites();
    if (first.kind === "printed" && first.what === "values" && !first.owner) return this.ofAStream();
    const where =
      first.given === "STILL_DECLARED" && !first.owner
        ? " in some turns that had it, although its schema still has that"
        : "";
    const isWalked =
      ["reply", "follows"].includes(first.kind) && first.what !== "added" && this.group.every(CONDITIONS.isOnlyInWalks);
    const doubt = isWalked ? " It was seen only in a walk, where it may follow from an earlier call." : "";
    if (["removed", "added"].includes(first.what))
      return `${this.comingsAndGoings()}${where}${seenIn(this.group)}.${this.afterword()}${doubt}`;
    return `${this.ofAProperty()}${seenIn(this.group)}.${doubt}`;
  }

  get subject() {
    const { kind, owners, lists } = this;
    const each = (shown) => unique(owners.map(shown));
    const tools = each((owner) => upTo(owner, " "));
    const subjects = {
      parameter: () => `${tools.length > 1 ? "each of the tools" : "the tool"} ${lists(tools)}`,
      screen: () => `The terminal's screen ${lists(owners.map(stripped(/[()]/)), "and", "“")}`,
      flag: () => lists(owners.map((owner) => `codex ${owner}`.trim())),
      schema: () => `${owners.length > 1 ? "each of app-server's types" : "app-server's type"} ${lists(owners)}`,
      field: () => `app-server's ${lists(owners)}`,
      reply: () => `app-server's reply to ${lists(each((owner) => upTo(owner, " ")))}`,
      printed: () => lists(each((owner) => `codex ${upTo(owner.slice(1), /[,)]/)}`)),
    };
    return (owners.length > 0 && subjects[kind]?.()) || this.who || KINDS[kind].subject;
  }

  get within() {
    const { kind, owners, lists } = this;
    if (!owners.length || ["flag", "command", "schema", "field", "helper", "config", "screen"].includes(kind))
      return "";
    if (["printed", "reply", "parameter"].includes(kind)) {
      const paths = owners.map((owner) => beyond(owner, kind === "printed" ? ") " : " ")).filter(Boolean);
      return paths.length ? ` in ${lists(unique(paths))}` : "";
    }
    if (same(owners, ["every record"]) || same(owners, ["every message"]))
      return ` at the top level of a ${withoutPrefix(owners[0], "every ")}`;
    const shown = (owner) =>
      kind === "database" ? owner.replace(".sqlite", "*.sqlite") : unbracketed(owner.replace(/^every \w+ /, ""));
    return ` ${{ follows: "after", served: "of the tool" }[kind] ?? "in"} ${lists(owners.map(shown))}`;
  }

  verb(adverb, count = 1) {
    let [first, ...rest] = KINDS[this.kind].verb.split(" ");
    if (["flag", "printed", "field"].includes(this.kind) && this.subject.split("`").length > 3)
      first = first === "has" ? "have" : first.replace(/s$/, "");
    if (this.kind === "schema" && this.group.every(({ leaf }) => VARIANT.test(leaf))) rest = ["the", "variant"];
    if (this.kind === "header" && this.owners.length) rest = ["the", "key"];
    const ending = count > 1 && rest[0] === "the" ? "s" : "";
    return (first === "is" ? [first, adverb, ...rest] : [adverb, first, ...rest]).join(" ") + ending;
  }

  leaves(what) {
    const shown = ({ kind, name, leaf }) => {
      if (["command", "helper", "config"].includes(kind)) return kind === "command" ? `codex ${name}` : name;
      if (kind === "offered" && leaf.startsWith("calls.")) return leaf.replace("calls.", "tools.");
      if (kind === "warning") return withoutPrefix(withoutOurValues(readable(leaf)), "warning: ");
      return (["screen", "shows"].includes(kind) ? leaf : unbracketed(leaf)).replaceAll("\n", ", ");
    };
    return unique(this.group.filter((delta) => !what || delta.what === what).map(shown));
  }

  names(leaves = this.leaves(), word = "and") {
    const { kind, lists } = this;
    if (kind === "endpoint") return lists(leaves.map(endpoint), word, "");
    if (["logged", "control"].includes(kind)) return lists(leaves, word, "");
    if (!["screen", "shows", "warning"].includes(kind) && !leaves.every((leaf) => leaf.includes("“")))
      return lists(leaves, word);
    const quoted = (leaf) => (DESCRIPTION.test(leaf) ? leaf.slice(1, -1) : `“${stripped(/[“”]/)(leaf)}”`);
    return lists(leaves.map(quoted), word, "");
  }

  comingsAndGoings() {
    const renamed = renames(this.group);
    const [olds, news] = [[...renamed.keys()], unique(renamed.values())];
    let gone = this.leaves("removed").filter((leaf) => !olds.includes(leaf));
    const namespaces = news.map((name) => name.replace(/\.?[^.]*$/, ""));
    let come = this.leaves("added").filter((leaf) => ![...news, ...namespaces].includes(leaf));
    const moved = gone.filter((leaf) => come.includes(leaf));
    if (moved.length < unique([...gone, ...come]).length)
      [gone, come] = [gone, come].map((leaves) => leaves.filter((leaf) => !moved.includes(leaf)));
    const now = this.group.every(({ given }) => given === "SHOWN_ELSEWHERE") ? "now also" : "now";
    const isVariant = (leaf) => VARIANT.test(leaf);
    if (
      !olds.length &&
      gone.length &&
      come.length &&
      come.every(isVariant) &&
      !gone.some((leaf) => leaf.includes("["))
    ) {
      const split = `${this.subject} now has the variant${come.length > 1 ? "s" : ""} ${this.names(come)}${this.within}`;
      return `${split}, and no longer has ${this.names(gone, "or")} as a field of its own`;
    }
    if (gone.length && !come.length && this.group.every(({ before, after }) => turnsRefused(before, after)))
      return `${this.subject} now refuses ${this.names(gone)}${this.within}, which it ignored`;
    if (same(this.leaves(), ["[]"])) {
      const values = unique(this.group.flatMap(({ before, after }) => [...before.values, ...after.values])).sort();
      const elements = values.length ? this.lists(values, come.length ? "and" : "or") : "elements";
      return `${this.subject} ${this.verb(come.length ? now : "no longer")} ${elements}${this.within}`;
    }
    if (gone.length && !come.length && this.group.every(CONDITIONS.isARequestOfTheServer) && this.kind === "method")
      return `app-server no longer sends its client ${this.names(gone, "or")}`;
    const clauses = [
      olds.length && `${this.verb("now", olds.length)} ${this.names(news)} in place of ${this.names(olds)}`,
      gone.length && `${this.verb("no longer", gone.length)} ${this.names(gone, "or")}`,
      come.length && `${this.verb(now, come.length)} ${this.names(come)}`,
    ].filter(Boolean);
    clauses[0] += this.within;
    return `${this.subject} ${clauses.join(this.kind === "screen" ? ". It " : ", and ")}`;
  }

  afterword() {
    const { what, kind, given, after } = this.first;
    if (what === "added" && kind === "method" && after.flow === "received")
      return " It is a request to the client, which has to answer it. It may come only under some setting.";
    if (given === "NAMESAKE_OF_ANOTHER_TYPE")
      return ` It takes only ${after.types.join(" or ")} values: any other, which was ignored, stops Codex.`;
    if (kind === "offered" && this.group.every(({ scenarios }) => same(scenarios, ["terminal"])))
      return " It may concern only a request that the terminal makes beside the turn, such as for a title.";
    const scripted = unique(this.group.filter((delta) => delta.given === "NOW_IN_A_SCRIPT").map(({ leaf }) => leaf));
    if (scripted.length) return ` It can still call ${this.lists(scripted)}, but from a script.`;
    if (["screen", "printed", "warning"].includes(kind) && this.legend()) return this.legend();
    if (["offered", "parameter"].includes(kind) && this.leaves("removed").length && !this.leaves("added").length)
      return TOOL_MAY_RETURN;
    if (this.group.every((delta) => delta.given === "KEPT_ELSEWHERE")) {
      const where = this.lists(unique(this.group.flatMap((delta) => delta.scenarios)).sort());
      return ` That is only in some of our scenarios (${where}), and it still does in the others.`;
    }
    if (what === "added" && kind === "helper" && this.first.owner)
      return " A version of that program which lacks such an option may refuse the call. That was not tried.";
    if (this.first.what === "added" && SURFACE.whatWeSee[kind]) return SURFACE.whatWeSee[kind];
    if (kind === "slash" && this.leaves("removed").length)
      return " The menu can depend on the model, and the command was not typed in full.";
    const notes = unique(this.group.filter((delta) => delta.what === "removed").map((delta) => delta.after.note));
    if (kind === "config" && notes.length === 1 && !notes[0])
      return ` Codex treats ${this.leaves("removed").length > 1 ? "them" : "it"} like any unknown key.`;
    if (same(notes, [IGNORED])) return ` Codex ignores ${this.leaves("removed").length > 1 ? "them" : "it"}.`;
    return notes.length === 1 || turnsRefused(this.first.before, after) ? codexSays(after.note) : "";
  }

  legend() {
    const [leaves, { what, given }] = [this.leaves(), this.first];
    const isProvoked = this.group.every(({ scenarios }) => same(scenarios, ["hooks"]));
    const parts = [
      leaves.some((leaf) => /\bNs?\b/.test(leaf)) && " N stands for a number.",
      leaves.some((leaf) => leaf.startsWith("(the mark")) && " A mark is a lone sign anywhere on the screen.",
      isProvoked && what === "added" && " Only a hook that has the key or the value in question gets it.",
      this.leaves("added").some((now) => this.leaves("removed").some((old) => old.includes(now))) &&
        " Some of the older words may still be there, spaced or marked in another way.",
      this.owners.includes("(after /quit)") && " That screen also keeps what Codex printed as it started.",
      given === "NOT_REWORDED" && " It may only have had no cause to in our run.",
    ];
    return parts.filter(Boolean).join("");
  }

  ofAProperty() {
    const [{ before, after, what, kind, leaf }, names] = [this.first, this.names(this.leaves(this.first.what))];
    const holder = (clause) => `${this.subject} ${clause}${this.within}`;
    const lead = kind === "flag" ? "" : this.verb("now");
    switch (what) {
      case "values":
        return kind === "flag" ? this.ofAFlagsValues(names) : this.ofValues(names);
      case "required":
        if (CONDITIONS.isSent(this.first) && after.required && ["field", "schema"].includes(kind))
          return `${holder(`now requires ${names}`)}, says the schema. A call without it was not tried`;
        if (CONDITIONS.isSent(this.first) && (after.required || !CONDITIONS.isRead(this.first)))
          return holder(`${after.required ? "now" : "no longer"} requires ${names}`);
        if (this.leaves("added").length)
          return holder(`may now leave out ${names}, and now has ${this.names(this.leaves("added"))}`);
        return holder(`${after.required ? "now always has" : "may now leave out"} ${names}`);
      case "types":
        return `${holder(`${lead} ${names} as ${after.types.join(" or ")}`)}, where it was ${before.types.join(" or ")}`;
      case "default":
        return `${holder(`${lead} ${defaultOf(after)} as the default of ${names}`)} (it was ${defaultOf(before)})`;
      case "size":
        return `The size of ${leaf} went from ${before.size.toLocaleString("en")} to ${after.size.toLocaleString("en")} bytes`;
      case "opened":
        return `app-server's schema no longer limits ${names} to ${this.lists(before.values, "or")}`;
      case "closed":
        return holder(`now ${after.closed ? "refuses" : "takes"} unknown fields in ${names}`);
    }
    return `${holder(`now marks ${names} as ${marksOf(after)}`)} (it was ${marksOf(before)})`;
  }

  ofAFlagsValues(names) {
    const clause = (adverb, values) => values.length && `${this.verb(adverb)} ${this.lists(values, "or")}`;
    const clauses = [clause("no longer", this.first.gone), clause("now", this.first.come)].filter(Boolean);
    return `${this.subject} ${clauses.join(", and ")} for ${names}`;
  }

  ofValues(names) {
    const [{ gone, come, given }, { within, lists }, place] = [this.first, this, uncapitalised(this.subject)];
    let subject = within ? `${names}${within}, in ${place},` : `${names} in ${place}`;
    if (same(this.leaves(), ["[]"]) && within) subject = `an element of${withoutPrefix(within, " in")}, in ${place},`;
    if (this.kind === "schema" && !this.owners.length) subject = `app-server's type ${names}`;
    if (given === "NOW_AN_OBJECT")
      return `${subject} now has ${lists(gone)} as the key of an object, and no longer as a string, says the schema. The string was not tried`;
    if (gone.length && come.length)
      return `${subject} ${this.leaves().length > 1 ? "are" : "is"} now ${lists(come, "or")} (was ${lists(gone, "or")})`;
    if (gone.length && this.first.scenarios.length) return `${subject} was no longer seen as ${lists(gone, "or")}`;
    const can = gone.length ? "can no longer" : given === "SHOWN_ELSEWHERE" ? "can now also" : "can now";
    return `${subject} ${can} be ${lists([...come, ...gone], "or")}`;
  }

  ofADefault() {
    const { fact, come, gone } = this.first;
    const [key, now, was, seen] = [fact.split(/[ .:]/).at(-1), this.lists(come), this.lists(gone), seenIn(this.group)];
    const model = key === "model" ? "" : " That is with each release's own default model.";
    if (key in DEFAULTS) return `The default ${DEFAULTS[key]} is now ${now} (was ${was})${seen}.${model}`;
    const who = seen.replace(/^ \(seen (with |in )|\)$/g, "");
    const other = "A project that is marked untrusted can get another.";
    return `${capitalised(who || "Codex")} now runs with ${now} as its default \`${key}\` (was ${was}). ${other}`;
  }

  ofAStream() {
    const { leaf, before, after } = this.first;
    const commands = unique(this.group.map((one) => `codex ${upTo(one.leaf.slice(1), /[,)]/)}`));
    const stream = leaf.endsWith(", stderr)") ? "stderr" : "stdout";
    const [was, now] = [before, after].map(({ values }) => values.join(" or ").replace("json", "JSON"));
    return `${this.lists(commands, "or")} now prints ${now} on ${stream}, where it printed ${was}.`;
  }

  ofWrites() {
    const told = ({ leaf, what }) => {
      const [command, entry] = leaf.split(" → ");
      return `\`codex ${command}\` ${what === "added" ? "now" : "no longer"} changes \`${entry}\` in CODEX_HOME.`;
    };
    return this.group.map(told).join(" ");
  }

  ofATitleRequest() {
    const { fact, come, gone } = this.first;
    const subject = "A request that the terminal makes beside the turn, such as for a title or to warm a model up,";
    const key = DEFAULTS[fact.split(/[.:]/).at(-1)];
    if (!come.length) return `${subject} no longer uses the ${key} ${this.lists(gone)}.`;
    const was = gone.length ? ` (was ${this.lists(gone)})` : "";
    return `${subject} now uses the ${key} ${this.lists(come)}${was}. That is when signed in with ChatGPT.`;
  }

  ofFeatures() {
    const { what, before, after } = this.first;
    const many = this.leaves().length > 1;
    const subject = `The feature${many ? "s" : ""} ${this.names()}`;
    const lead = `${subject} ${many ? "are" : "is"}`;
    if (what === "removed" && this.group.some((one) => one.after.stage && !one.after.note)) {
      const state = CONDITIONS.isAlwaysOn(this.first) ? `, and ${many ? "are" : "is"} on by default` : "";
      return `${lead} now listed as removed${state}. A setting can still change it in \`codex features list\`. Whether that has an effect was not tried.`;
    }
    if (CONDITIONS.isForcedOn(this.first))
      return `${subject} ${many ? "were" : "was"} off by default, and ${many ? "are" : "is"} now always on.`;
    if (what === "removed" && CONDITIONS.isAlwaysOn(this.first))
      return `${lead} now always on. That hits only those who had set ${many ? "them" : "it"} to false.`;
    if (after.note === SURFACE.refusedAsAFlag) {
      const them = many ? "them" : "it";
      const flags = `\`--enable\` and \`--disable\` now refuse ${them}, so the command fails`;
      return `${lead} gone: ${flags}. In config.toml and with \`-c\`, Codex ignores ${them}.`;
    }
    if (what === "removed" && CONDITIONS.isRefused(this.first))
      return `${lead} gone, and \`-c features.NAME=…\` now stops Codex. config.toml was not tried.`;
    const doubt = before.default ? FATE_UNKNOWN : "";
    if (what === "removed") return `${subject} can no longer be turned on or off.${this.afterword()}${doubt}`;
    if (what === "added")
      return `${lead} new${this.group.every((one) => one.after.default) ? ", and on by default" : ""}.`;
    if (what === "default") return `${lead} now ${defaultOf(after)} by default.`;
    const other = `\`${aliasTarget(this.first)}\``;
    if (this.first.given === "MERGED")
      return `${lead} merged into ${other}. Turning the old name off or on now does that to ${other}.`;
    if (after.hidden) return `${lead} no longer listed, but the name still works: ${after.note}.`;
    return `${lead} now ${marksOf(after)} (was ${marksOf(before)}).`;
  }
}

const stripped = (marks) => (text) => text.replace(new RegExp(`^${marks.source}+|${marks.source}+$`, "g"), "");
const marksOf = ({ stage, hidden, experimental }) =>
  stage || (hidden ? "hidden" : experimental ? "experimental" : "listed");

function endpoint(leaf) {
  const route = beyond(leaf, ", ");
  if (route.startsWith("a ")) return `the model for ${route}, in a request of its own`;
  return `\`${route}\` at ${upTo(leaf, ", ") === "model" ? "the provider" : "the account service"}`;
}

function defaultOf(facts) {
  if (facts.default === null) return facts.default_value ? `\`${facts.default_value}\`` : "unset";
  return facts.default ? "on" : "off";
}
