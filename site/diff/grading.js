// A change's rule, its weight and its audiences.

const LEVELS = Object.keys(SURFACE.harm);
const AUDIENCES = Object.keys(MATRIX.audiences);
const USERS_OF = { exec: "scripts", "app-server": "app-server", terminal: "terminal" };
const FRONT_ENDS = Object.keys(USERS_OF);

const rulesOf = ({ kind }) => SURFACE.rules.filter((rule) => rule.kinds.includes(kind));
const frontEndsOf = (delta) => delta.scenarios.map((scenario) => SURFACE.frontEnds[scenario]);
const inTheirOrder = (audiences) => sortedBy(audiences, (audience) => [AUDIENCES.indexOf(audience)]);

function ruleFor(delta) {
  delta.rule ??= rulesOf(delta).find((rule) => holds(delta, rule.when));
  return delta.rule;
}

const gravestRule = (group) => sortedBy(group.map(ruleFor), (rule) => [LEVELS.indexOf(rule.level)])[0];
const weight = (group) => Math.max(...group.map((delta) => SURFACE.harm[ruleFor(delta).level] * shareOf(delta)));

function shareOf(delta) {
  const { kind, owner, name, fact } = delta;
  if (ruleFor(delta).share) return ruleFor(delta).share;
  const isDeep = owner && /[.[]/.test(beyond(name, " "));
  const isRemote = isDeep || delta.before.hidden || (["flag", "command"].includes(kind) && fact.split(" ").length > 2);
  return isRemote && !["screen", "event"].includes(kind) ? Math.max(KINDS[kind].share / 3, 1) : KINDS[kind].share;
}

function audiencesOf(delta) {
  const { kind, name } = delta;
  const usual = KINDS[kind].audience;
  const users = FRONT_ENDS.filter((one) => frontEndsOf(delta).includes(one)).map((one) => USERS_OF[one]);
  if (same(delta.scenarios, ["package"])) return ["packagers"];
  if (CONDITIONS.isADefaultOfTheModel(delta)) return [...inTheirOrder(users), usual];
  if (CONDITIONS.isADefaultPolicy(delta)) return [...users, usual];
  if (["LEFT_OUT_ELSEWHERE", "FOR_A_TITLE"].includes(delta.given) || name === "model, a title")
    return [usual, ...users];
  if (kind === "shows") return [usual, "terminal"];
  if (kind === "model") return [usual, "scripts", "terminal", "app-server"];
  if (kind === "handling") return audiencesOfAHandling(`${name} ${delta.after.values}`);
  if (kind === "feature" && CONDITIONS.isRefused(delta)) return [usual, "scripts"];
  if (kind === "start") return name === "terminal" ? ["terminal", "screen"] : [USERS_OF[name]];
  if (kind === "permission") return audiencesOfAPermission(upTo(name, ": "));
  if (SURFACE.kindsAboutAnything.includes(kind)) {
    const named = Object.keys(SURFACE.audiencesByWord).find((words) => new RegExp(words, "i").test(name));
    if (named) return SURFACE.audiencesByWord[named];
  }
  if (["flag", "command"].includes(kind) && upTo(name, " ") === "app-server") return ["app-server", usual];
  if (["flag", "command"].includes(kind) && (!delta.owner || ["resume", "fork"].includes(upTo(name, " "))))
    return [usual, "terminal"];
  return ["effect", "warning", "cost"].includes(kind) && users.length ? users : [usual];
}

function audiencesOfAHandling(words) {
  if (words.includes("in the terminal")) return ["terminal", "screen"];
  const others = { "hooks-mcp": /MCP|hook|plugin/, gateways: /reaches the model|request/, screen: /upgrade on offer/ };
  const users = words.includes("turn/start") ? ["app-server"] : ["terminal", "scripts", "app-server"];
  return [...users, ...Object.keys(others).filter((audience) => others[audience].test(words))];
}

function audiencesOfAPermission(setting) {
  const clients = ["app-server", "terminal"];
  if (!setting.startsWith("exec")) return clients;
  return setting.endsWith("project") ? ["scripts"] : ["scripts", ...clients];
}
