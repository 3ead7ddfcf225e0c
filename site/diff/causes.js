// Drop the deltas that only repeat another, and gather those that one sentence can tell.

const METHOD = /^(?:field|reply|call|message|follows):(\S+)/;
const NEED_A_CALLED_TOOL = ["an MCP result's text reaches the model", "tools/call"];
const GIVEN_BY_A_CALL = ["reply", "follows", "printed", "writes", "result", "shows"];

const isAnError = (delta) => delta.kind === "warning" && delta.leaf.toLowerCase().startsWith("error");
const isAWalksRefusal = (delta) =>
  delta.what === "values" && same(delta.before.values, ["ok"]) && CONDITIONS.mayBeAboutOurValues(delta);
const isLoosened = (delta) =>
  delta.kind === "schema" && delta.what === "required" && delta.before.required && CONDITIONS.isRead(delta);
const mayBeRenamed = (delta) =>
  delta.what === "removed" &&
  !has(delta.kind, "LONG_LIST") &&
  !delta.given &&
  ruleFor(delta).id !== "not-met-in-a-walk";

function withoutEchoes(found) {
  const of = (...kinds) => found.filter(({ kind }) => kinds.includes(kind));
  const setOf = (list, names) => new Set(list.flatMap(names));
  const declared = setOf(of("schema"), marks);
  const declaredWords = setOf([...declared], (mark) => (mark.startsWith("added ") ? [] : beyond(mark, " ")));
  const declaredByMethod = setOf(of("field"), marks);
  const wholeMethods = setOf(of("method", "notification"), ({ what, leaf }) => (what === "marks" ? [] : leaf));
  const refused = setOf(of("setting"), (one) => (same(one.after.values, ["refused"]) ? upTo(one.leaf, " =") : []));
  const keys = setOf(of("config"), ({ what, name }) => (/removed|added/.test(what) && !refused.has(name) ? name : []));
  const isAboutOurTool = of("effect").some(({ leaf }) => leaf === "an MCP tool is called");
  const sent = setOf(of("message"), (one) =>
    one.owner || CONDITIONS.isOnlyInWalks(one) ? [] : `${one.what} ${one.leaf}`,
  );
  const offered = setOf(of("offered"), ({ what, leaf }) => `${what} ${leaf}`);
  const requested = setOf(of("request"), ({ what, come }) => (what === "values" ? come : []));
  const outcomes = new Set([
    ...of("call", "run", "use").map(called),
    ...setOf(of("slash", "command"), (delta) => (delta.what === "marks" ? [] : called(delta))),
  ]);
  const sessions = setOf(of("permission"), ({ fact, name }) => (fact.includes(": ") ? [] : name));
  const lostAField = setOf(of("field"), (delta) => (delta.what === "removed" ? called(delta) : []));
  const lostAVariant = setOf(of("field"), (one) =>
    one.leaf === "type" && CONDITIONS.losesAValue(one) ? one.owner : [],
  );
  const ofAnotherVariant = setOf(of("printed"), (one) =>
    one.what === "removed" && CONDITIONS.isAVariant(one) ? called(one) : [],
  );

  function isEcho(delta) {
    const { kind, what, name, owner, come } = delta;
    if (GIVEN_BY_A_CALL.includes(kind) && outcomes.has(called(delta)) && (!owner || kind === "shows")) return true;
    if (wholeMethods.has(delta.fact.match(METHOD)?.[1])) return true;
    if (kind === "call" && lostAField.has(called(delta)) && isAWalksRefusal(delta)) return true;
    if (kind === "field" && ["removed", "opened"].includes(what) && lostAVariant.has(owner)) return true;
    if (what === "opened" && !CONDITIONS.isRead(delta)) return true;
    if (kind === "printed" && CONDITIONS.isALabel(delta) && ofAnotherVariant.has(called(delta))) return true;
    if (kind === "schema") return !owner && what !== "values";
    if (["field", "reply", "message"].includes(kind)) {
      const isKnown = (mark) => declared.has(mark) || (kind !== "field" && declaredByMethod.has(mark));
      const isRetold = kind === "field" && what !== "values" && declaredWords.has(lastWord(name));
      return owner && (isRetold || marks(delta).every(isKnown));
    }
    if (kind === "config") return refused.has(name) && what !== "default";
    if (kind === "setting") return what !== "values" || [/ =/, /\.| =/].some((end) => keys.has(upTo(name, end)));
    if (["rollout", "mcp", "hook", "event"].includes(kind) && what === "values")
      return come.length > 0 && come.every((value) => requested.has(value) && !["true", "false"].includes(value));
    if (kind === "start") return what !== "values" && !delta.after.note;
    if (["effect", "mcp"].includes(kind) && isAboutOurTool && NEED_A_CALLED_TOOL.includes(name)) return true;
    if (kind === "follows") return sent.has(`${what} ${delta.leaf}`);
    if (kind === "context") return of("request").some((one) => one.what === what && one.name === name);
    if (kind === "tool") return offered.has(`${what} ${delta.leaf}`);
    if (kind === "permission" && name.includes(": ") && sessions.has(upTo(name, ": "))) return true;
    if (kind === "request" && name.startsWith("(") && !owner) return true;
    if (kind === "screen" && !owner) return true;
    return KINDS[kind].use === "outcome" && what !== "values" && !name.startsWith("the project has");
  }

  return found.filter((delta) => !isEcho(delta));
}

function called({ kind, name }) {
  if (name.startsWith("(")) return upTo(name.slice(1), /[,)]/).replace(/ --json$/, "");
  return ["run", "command", "writes"].includes(kind) ? upTo(name, " → ").replace(/ --json$/, "") : upTo(name, " ");
}

function marks({ what, gone, come, fact, before }) {
  const marked = (how) => (value) => `${how} ${value.split("/").at(-1)}`;
  if (what === "values") return [...gone.map(marked("removed")), ...come.map(marked("added"))];
  return [`${what === "required" && !before.usable ? "added" : what} ${lastWord(fact)}`];
}

function gathered(found) {
  const losing = new Set(found.filter(mayBeRenamed).map(({ kind, owner }) => `${kind} ${owner}`));
  const loosened = new Set(found.filter(isLoosened).map(({ owner }) => owner));
  const within = gatheredBy(found, (delta) => {
    const { kind, owner, what } = delta;
    if (loosened.has(owner) && !losing.has(`${kind} ${owner}`) && (isLoosened(delta) || what === "added"))
      return [owner];
    if (["start", "cost"].includes(kind)) return kind === "start" ? delta.fact : ruleFor(delta).id;
    if ((mayBeRenamed(delta) || what === "added") && losing.has(`${kind} ${owner}`))
      return [kind, owner, audiencesOf(delta)[0]];
    if (["removed", "added"].includes(what) || kind === "feature")
      return [kind, owner, what, ruleFor(delta).level, audiencesOf(delta)[0], valuesOf(delta)];
    return [kind, what, subjectOf(delta), valuesOf(delta)];
  }).map((group) => sortedBy(group, (delta) => [delta.what !== "removed", -weight([delta])]));
  const leaves = (group) => unique(group.map((one) => JSON.stringify([one.what, one.leaf, valuesOf(one)]))).sort();
  const across = gatheredBy(within, (group) => [group[0].kind, ruleFor(group[0]).level, leaves(group)]);
  return across.map((groups) => groups.flat());
}

function subjectOf(delta) {
  const { kind, leaf } = delta;
  if (["flag", "output"].includes(kind) || delta.what === "opened") return "";
  if (kind === "permission") return audiencesOf(delta)[0];
  if (kind === "handling") return delta.scenarios.join(" ");
  if (kind === "effect") return same(delta.scenarios, ["package"]) ? "package" : leaf.replace(/`[^`]*`/g, "");
  if (kind === "loads") return upTo(leaf, " with ");
  if (kind === "setting" && same(delta.before.values, ["ignored"])) return upTo(leaf, /[. ]/);
  return (["call", "setting", "run"].includes(kind) && delta.after.note) || leaf;
}

function valuesOf(delta) {
  const { before, after, kind } = delta;
  return {
    values: [delta.gone, delta.come],
    types: [before.types, after.types],
    opened: before.values,
    required: after.required,
    default: [after.default, before.default_value, after.default_value],
    marks: [before.stage, after.stage, after.hidden, after.experimental, kind === "feature" && after.note],
    size: [before.size, after.size],
    removed: kind === "feature" ? [ruleFor(delta).id, CONDITIONS.isForcedOn(delta)] : delta.given,
    added: isAnError(delta) || delta.given,
  }[delta.what];
}
