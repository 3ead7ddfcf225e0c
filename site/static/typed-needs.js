// The needs in what people type: a command line, a setting, a key of config.toml, or a method's field.
// Needs needs.js. Each function gives `needs`, and the parts that it could not place as `strange`.
"use strict";

const NOTHING = { needs: [], strange: [] };
const unquoted = (text) => text.trim().replace(/^(["'])(.*)\1$/s, "$2");
const together = (parts) => ({
  needs: parts.flatMap(({ needs }) => needs),
  strange: parts.flatMap(({ strange }) => strange),
});

// Such as `mcp_servers.github.cwd`, `[tui]` or `approval_policy = "never"`.
function settingNeeds(typed) {
  const [, written, value] = typed.match(/^\[*([\w."'/ -]+?)\]*\s*(?:=(.*))?$/s) ?? [];
  const key = (written?.match(/"[^"]*"|[^.]+/g) ?? []).map(unquoted);
  if (key[0] === "profiles" && key.length > 2) key.splice(0, 2);
  if (key[0] === "features" && isName(`feature:${key[1]}`)) return { needs: [`feature:${key[1]}`], strange: [] };
  const spellings = [key, key.length > 1 ? key.with(1, "NAME") : key];
  const depths = key.map((_, index) => key.length - index);
  const item = depths
    .flatMap((depth) => spellings.map((path) => `config:${path.slice(0, depth).join(".")}`))
    .find(isName);
  if (!item) return { needs: [], strange: [typed] };
  const deeper = key.slice(item.split(".").length);
  if (deeper.length) return { needs: [item], strange: [deeper.join(".")] };
  if (value === undefined) return { needs: [item], strange: [] };
  const line = item.replace("config:", "setting:");
  const exact = [`${item}=${unquoted(value)}`, `${line} = "${unquoted(value)}"`, `${line} = ${value.trim()}`].find(
    splitNeed,
  );
  return { needs: [exact ?? item], strange: exact ? [] : [`the value ${value.trim()}`] };
}

function flagNeeds(command, flag, value) {
  const item = `flag:${[...command, flag].join(" ")}`;
  if (!isName(item)) return { needs: [], strange: [flag] };
  const own = { needs: [[`${item}=${value}`, item].find(splitNeed)], strange: [] };
  if (value === undefined) return own;
  if (["-c", "--config"].includes(flag)) return together([own, settingNeeds(value)]);
  if (["--enable", "--disable"].includes(flag)) return together([own, settingNeeds(`features.${value}`)]);
  return own.needs[0] === item && NEEDS.variants[item] ? { ...own, strange: [`the value ${value}`] } : own;
}

function commandLineNeeds(typed) {
  const words = (typed.match(/(?:[^\s"']|"[^"]*"|'[^']*')+/g) ?? []).map(unquoted);
  const start = words.findIndex((word) => /(^|\/)codex(@\S+)?$/.test(word)) + 1;
  const [command, parts, rest] = [[], [], words.slice(start)];
  const isCommand = (word) => isName(`command:${[...command, word].join(" ")}`);
  if (!start && !isCommand(rest[0]) && !rest[0]?.startsWith("-")) return NOTHING;
  while (rest.length) {
    const word = rest.shift();
    const [, flag, attached] = word.match(/^(--?[a-zA-Z][\w-]*)(?:=(.*))?$/s) ?? [];
    const hasValue = attached === undefined && rest.length > 0 && !rest[0].startsWith("-") && !isCommand(rest[0]);
    if (flag) parts.push(flagNeeds(command, flag, hasValue ? rest.shift() : attached));
    else if (isCommand(word)) command.push(word);
    else parts.push({ needs: [], strange: [word] });
  }
  return together([...parts, { needs: command.length ? [`command:${command.join(" ")}`] : [], strange: [] }]);
}

// Such as `thread/start.sandbox`, or `thread/start sandbox`.
function fieldNeeds(typed) {
  const [, method, field] = typed.match(/^(\w+\/[\w/]+)(?:[. ](?:params\.)?(\S+))?$/) ?? [];
  const whole = [`method:${method}`, `notification:${method}`].filter(isName);
  if (field && splitNeed(`field:${method} ${field}`)) return { needs: [`field:${method} ${field}`], strange: [] };
  return { needs: whole, strange: field ? [field] : [] };
}

// The first way of reading it that finds a need.
function understood(typed) {
  const readings = [commandLineNeeds, settingNeeds, fieldNeeds].map((read) => read(typed));
  return readings.find(({ needs }) => needs.length) ?? readings[0];
}
