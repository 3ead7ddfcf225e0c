// The smallest differences between two releases' items.

const IGNORED = "it is ignored";
const FROM_APP_SERVER = ["reply", "message"];
const ECHOED =
  /^(request|rollout):.*(function|custom_tool)_call]?[ .]namespace$|^(screen|shows):.*(Weighing it up|It cannot run in the sandbox)|^reply:mcpServerStatus\/list data\[]\.tools\.|^warning:Under-development features enabled/;
const PASSED_ON_BY_A_SCRIPT = "effect:an MCP result's text reaches the model";

function newDelta(fact, owner, what, was, now, scenarios = []) {
  const name = nameOf(fact);
  return {
    ...{ fact, owner, what, scenarios, name, before: was, after: now, kind: kindOf(fact), given: null },
    leaf: owner ? withoutPrefix(name, nameOf(owner)).replace(/^[ ./]/, "") : name,
    gone: was.values.filter((value) => !now.values.includes(value)),
    come: now.values.filter((value) => !was.values.includes(value)),
  };
}

function deltas(old, now) {
  const alike = new Set(Object.keys(SURFACE.scopes).filter((scope) => recordedAlike(scope, old, now)));
  const changed = new Map();
  for (const item of ALL_ITEMS) {
    const pair = [factsAt(item, old), factsAt(item, now)];
    const isComparable = pair[0] && pair[1] && alike.has(item.scenario ? `@${item.scenario}` : item.kind);
    if (!isComparable || pair[0] === pair[1]) continue;
    if (!isNoNews(item, pair[0], Math.max(old, now)) && !isHistoryNotResent(item, pair[1], now))
      changed.set(item, pair.map(withFlow(item)));
  }
  const isWhole = (item) => changed.has(item) && comesOrGoesWhole(item, ...changed.get(item));
  const found = [];
  for (const [item, pair] of changed) {
    const owners = item.owners.map((number) => ALL_ITEMS[number]);
    if (owners.some(isWhole) || isAnotherType(item, ...pair)) continue;
    if (item.kind === "follows" && !owners.length) continue;
    for (const part of apartFromSideRequests(item.fact, pair, [old, now]))
      for (const what of differences(item.fact, ...part))
        found.push({ about: [item.fact, owners[0]?.fact ?? "", what, ...part], scenario: item.scenario });
  }
  const [older, newer] = [new Side(old), new Side(now)];
  return gatheredBy(found, ({ about }) => about).map((seen) => {
    const delta = newDelta(...seen[0].about, seen.map(({ scenario }) => scenario).filter(Boolean));
    return { ...delta, given: givenOf(delta, older, newer) };
  });
}

function givenOf(delta, older, newer) {
  if (delta.kind === "request" && delta.what === "removed" && older.hasLeftOut(delta)) return "LEFT_OUT_ELSEWHERE";
  if (delta.kind === "event" && delta.what === "removed" && RECORDED.get(delta.fact).some(newer.usable))
    return "KEPT_ELSEWHERE";
  if (delta.kind === "config" && delta.what === "added" && older.hasANamesake(delta)) return "NAMESAKE_OF_ANOTHER_TYPE";
  const isOfAMethod = ["method", "field", "schema"].includes(delta.kind) && !["added", "marks"].includes(delta.what);
  if (isOfAMethod && older.hasOnlyAStub(delta)) return "ONLY_A_STUB";
  if (FROM_APP_SERVER.includes(delta.kind) && delta.what === "removed" && newer.declares(delta))
    return "STILL_DECLARED";
  if (delta.kind === "offered" && delta.what === "removed" && !delta.owner && newer.hasInAScript(delta))
    return "NOW_IN_A_SCRIPT";
  if (delta.kind === "printed" && delta.what === "removed" && delta.leaf.includes("“") && !newer.rewords(delta, older))
    return "NOT_REWORDED";
  if (delta.kind === "schema" && delta.what === "values" && newer.hasAsKeys(delta)) return "NOW_AN_OBJECT";
  if (delta.kind === "schema" && delta.what === "added" && answersANewVariant(delta, older, newer))
    return "ANSWERS_A_NEW_VARIANT";
  if (delta.kind === "feature" && delta.after.hidden && older.usable(ITEMS.get(`feature:${aliasTarget(delta)}`)))
    return "MERGED";
  if (older.hasShown(delta)) return "SHOWN_ELSEWHERE";
  if (delta.kind === "message" && delta.what === "added" && older.usable(ITEMS.get(`method:${delta.name}`)))
    return "A_REQUEST";
  const isARecord = ["rollout", "event", "message"].includes(delta.kind) && delta.what !== "removed";
  const isMended = (at) => older.usesThatEnd("fails", at).some((tool) => newer.usesThatEnd("ok", at).includes(tool));
  if (isARecord && delta.scenarios.length && delta.scenarios.every(isMended)) return "AFTER_A_MENDED_USE";
  const isAside =
    older.isAside(delta.fact, delta.before, delta.gone) && newer.isAside(delta.fact, delta.after, delta.come);
  return delta.what === "values" && isAside ? "FOR_A_TITLE" : null;
}

function answersANewVariant({ fact }, older, newer) {
  const ofParams = ITEMS.get(fact.replace("Response[", "Params["));
  return /Response\[.*]$/.test(fact) && newer.usable(ofParams) && !older.usable(ofParams);
}

const aliasTarget = ({ after }) => after.note?.split("`")[1] ?? "";

class Side {
  constructor(position) {
    this.usable = (item) => usableAt(item, position);
    const declared = ALL_ITEMS.filter((item) => item.kind === "schema" && this.usable(item));
    const ownName = (item) => item.name.split(/[.[]/).at(-1).replace(/]+$/, "");
    this.position = position;
    this.declaredWords = new Map();
    const note = (word, types) =>
      this.declaredWords.set(word, unique([...(this.declaredWords.get(word) ?? []), ...types]));
    for (const item of declared) {
      note(ownName(item), this.usable(item).types);
      for (const value of this.usable(item).values) note(value, ["string"]);
    }
    this.uses = ALL_ITEMS.filter((item) => item.kind === "use");
    this.keys = ALL_ITEMS.filter((item) => item.kind === "config" && !item.name.includes(".NAME."));
  }

  hasShown(delta) {
    const others = placesOf(delta)
      .flatMap((fact) => RECORDED.get(fact) ?? [])
      .filter(({ scenario }) => scenario !== SURFACE.tunedScenario)
      .map(this.usable)
      .filter(Boolean);
    const declared = FROM_APP_SERVER.includes(delta.kind) ? this.declaredWords : new Map();
    if (delta.what === "added")
      return others.length > 0 || (delta.leaf.startsWith("[") && declared.has(stripped(/[[\]]/)(delta.leaf)));
    if (delta.what === "types") return delta.after.types.every((type) => declared.get(delta.leaf)?.includes(type));
    const isKnown = (value) => declared.has(value) || others.some((facts) => facts.values.includes(value));
    return delta.what === "values" && !delta.gone.length && delta.come.every(isKnown);
  }

  isAside(fact, facts, changed) {
    if (!SURFACE.chosenForEachRequest.includes(fact)) return false;
    const own = ofTheTurn(fact, facts, this.position);
    return !changed.length || (own.length > 0 && !own.some((value) => changed.includes(value)));
  }

  hasLeftOut({ owner, fact }) {
    const shows = (name, scenario) => this.usable(ITEMS.get(`${name} @${scenario}`));
    const scenarios = [SURFACE.defaultsScenario, SURFACE.customModelScenario];
    return owner && !fact.includes("[") && scenarios.some((at) => shows(owner, at) && !shows(fact, at));
  }

  declares(delta) {
    const word = delta.leaf.replace(/^[[\]]+|[[\]]+$/g, "");
    if (delta.owner) return !word || this.declaredWords.has(word);
    return ["method", "notification"].some((kind) => this.usable(ITEMS.get(`${kind}:${delta.leaf}`)));
  }

  hasInAScript({ leaf, scenarios }) {
    const facts = [...RECORDED.keys()].filter((fact) => fact.endsWith(` calls.${leaf}`));
    return facts.some((fact) => scenarios.some((scenario) => this.usable(ITEMS.get(`${fact} @${scenario}`))));
  }

  usesThatEnd(outcome, scenario) {
    return this.uses.filter((item) => item.scenario === scenario && same(this.usable(item)?.values, [outcome]));
  }

  rewords({ owner, leaf }, older) {
    const alike = [...RECORDED].filter(([fact]) => fact.startsWith(`${owner} ${upTo(leaf, " ")}`));
    return alike.some(([, items]) => items.some((item) => this.usable(item) && !older.usable(item)));
  }

  hasAsKeys({ fact, gone, come }) {
    return gone.length > 0 && !come.length && gone.every((one) => this.usable(ITEMS.get(`${fact}.${one}`)));
  }

  hasOnlyAStub({ kind, name, fact }) {
    const users = () => this.usable(ITEMS.get(upTo(fact, /[.[]/)))?.note?.split(" ") ?? [];
    const methods = kind === "schema" ? users() : [upTo(name, " ")];
    const isAStub = (method) => {
      const calls = (RECORDED.get(`call:${method}`) ?? []).map(this.usable).filter(Boolean);
      return calls.length > 0 && calls.every(({ values }) => same(values, ["error -32601"]));
    };
    return methods.length > 0 && methods.every(isAStub);
  }

  hasANamesake(delta) {
    const namesakes = this.keys.filter(({ name }) => name.endsWith(`.${delta.fact.split(/[:.]/).at(-1)}`));
    const types = namesakes.flatMap((key) => this.usable(key)?.types ?? []);
    return !delta.owner && delta.after.types.length > 0 && types.some((type) => !delta.after.types.includes(type));
  }
}

function placesOf({ fact, kind, what }) {
  const name = fact.split(/[ .]/).at(-1);
  const isASetting = kind === "rollout" && name.includes("_") && (what === "values" || name.endsWith("]"));
  const call = fact.match(/^request:input\[(\w+)_call]$/);
  if (call) return [fact, `request:input[${call[1]}_output]`];
  return isASetting ? [fact, `rollout:turn_context ${name}`] : [fact];
}

const isNoNews = (item, was, newest) =>
  ECHOED.test(item.fact) ||
  (item.fact === PASSED_ON_BY_A_SCRIPT && item.scenario !== SURFACE.customModelScenario) ||
  (same(was.values, ["ignored"]) && SURFACE.lastAccepted[item.name] > newest);

const isHistoryNotResent = ({ fact }, after, position) =>
  !after.usable &&
  fact.startsWith("request:input[") &&
  usableAt(ITEMS.get(`${fact} @${SURFACE.defaultsScenario}`), position);

function isAnotherType(item, was, now) {
  if (!(item.kind === "schema" && was.usable && now.usable && was.note && now.note)) return false;
  return !was.note.split(" ").some((method) => now.note.split(" ").includes(method));
}

function withFlow(item) {
  const isRead = item.kind === "field" && ITEMS.has(`notification:${nameOf(item.name).replace(/ [^ ]*$/, "")}`);
  return (facts) => (isRead ? { ...facts, flow: "received" } : facts);
}

function comesOrGoesWhole(item, was, now) {
  const isReshaped = ["object", "array"].some((type) => was.types.includes(type) !== now.types.includes(type));
  return was.usable !== now.usable || isReshaped || isAnotherType(item, was, now);
}

const turnsRefused = (was, now) =>
  !was.usable && was.note === IGNORED && Boolean(now.rejected) && ![null, IGNORED].includes(now.note);

function differences(fact, was, now) {
  if (turnsRefused(was, now)) return ["removed"];
  if (was.usable !== now.usable)
    return [was.usable ? "removed" : now.required && now.flow !== "received" ? "required" : "added"];
  const differ = (...keys) => keys.some((key) => !same(was[key], now[key]));
  const [small, large] = [was.size, now.size].sort((one, other) => one - other);
  const costStep = fact.includes("memory") ? 1.4 : 1.25;
  const found = {
    required: differ("required"),
    types: was.types.length && now.types.length && differ("types"),
    values: was.values.length && now.values.length && differ("values"),
    default: differ("default", "default_value") && !now.hidden,
    marks: differ("stage", "hidden", "experimental"),
    opened: was.values.length && !now.values.length && !now.hidden && kindOf(fact) === "field",
    closed: differ("closed"),
    size: small && (kindOf(fact) === "cost" ? large >= costStep * small : large - small > 0.01 * large),
  };
  return was.usable ? Object.keys(found).filter((what) => found[what]) : [];
}

const slashCommandOf = ({ leaf }) => upTo(leaf.slice(1), ")");
