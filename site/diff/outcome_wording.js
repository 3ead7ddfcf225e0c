// Sentences for things that were tried and now end in another way, and for what Codex costs.

const PERMISSIONS = {
  ran: "runs",
  denied: "has its sandbox stop",
  asked: "asks before it runs",
  refused: "refuses",
  hung: "hangs at",
  failed: "fails to run",
};
const ONLY_A_SAMPLE = "We try only a sample of commands, so others may be treated in the same way.";
const WAS = { denied: "the sandbox stopped", asked: "it asked about", refused: "it refused", hung: "made it hang" };
const ANSWERS = { ok: "answers", "no answer": "never answers", "ends the server": "exits on" };
const ANSWERED = { ok: "answered", "no answer": "never answered", "ends the server": "exited on" };
const RUNS_ALONE = "the binary alone runs a command";
const VERB = / (?=(?:runs|applies|reaches|sends|sets|fires|keeps|gets|asks|takes|approves|outlives|has)\b)/;

const amount = (facts) => (facts.size ? `${Math.floor(facts.size / 1e6)} MB` : facts.values[0]);
const ofACost = ({ leaf, before, after }) => {
  const text = `${capitalised(leaf)} went from ${amount(before)} to ${amount(after)}.`;
  return leaf.includes("CODEX_HOME") ? text.replace(" 20 MB", " at most 20 MB") : text;
};
const ends = (outcome) => outcome.replace("exit ", "exits with ");
const ended = (outcome) => outcome.replace("exit ", "exited with ").replace("exits", "exited").replace("keeps", "kept");

function outcomeSentence(group, lists) {
  const [first] = group;
  if (first.kind === "cost") return group.map(ofACost).join(" ");
  const [was, now] = [first.before.values[0], first.after.values[0]];
  const said = unique(group.map((delta) => delta.after.note)).length === 1 ? codexSays(first.after.note) : "";
  const leaves = unique(group.map(({ leaf }) => leaf.replaceAll("\n", ", ")));
  const plainly = (shown, word = "and") => lists(leaves.map(shown), word, "");
  switch (first.kind) {
    case "permission":
      return ofPermissions(group, was, now, lists) + said;
    case "effect":
      if (leaves[0].startsWith(RUNS_ALONE)) {
        const modes = plainly((leaf) => withoutPrefix(leaf, `${RUNS_ALONE} `), "or");
        return `${ofAnEffect([`${RUNS_ALONE} ${modes}`], was, now, lists)} (seen with the default model).`;
      }
      return alikeButForNames(leaves)
        .map((own) => `${ofAnEffect(own, was, now, lists)}${seenIn(group)}.`)
        .join(" ");
    case "handling": {
      const subjects = alikeButForNames(leaves).map((own) => withEveryName(own, lists));
      return `${capitalised(lists(subjects, "or", ""))} now ${now}${seenIn(group)}. On the older release it ${was}.`;
    }
    case "exit":
      return `\`codex exec\` now ${ends(now)} for ${plainly(String)}, where it ${ended(was)}.${said}`;
    case "run": {
      const commands = plainly((leaf) => leaf.replace(/^[^,]*/, "`codex $&`").replaceAll(", with", " with"), "or");
      return `${commands} now ${ends(now)}, where it ${ended(was)}.${said}`;
    }
    case "call": {
      const calls = plainly((leaf) => leaf.replace(/^\S+/, "`$&`"));
      if (was.startsWith("error") && now.startsWith("error"))
        return `app-server now refuses ${calls} with ${now} (was ${was}).${said}`;
      if (was === "ok" && CONDITIONS.mayBeAboutOurValues(first)) {
        const refused = `app-server now refuses the params that we built from its schema for ${calls}`;
        return `${refused}, where it took them before. Yours may still work.${said}`;
      }
      return `app-server now ${ANSWERS[now] ?? "refuses"} ${calls}, which it ${ANSWERED[was] ?? "refused"} before.${said}`;
    }
    case "use":
      return `A call to the tool ${lists(leaves, "or")} now ${now === "ok" ? "works" : now}.${said}`;
    case "stream":
      return `A provider's stream with ${plainly(String, "or")} is now ${now}.${said}`;
    case "loads": {
      const [file, shapes] = [upTo(leaves[0], " with "), plainly((leaf) => beyond(leaf, " with "), "or")];
      if (file === "an agent's file" && same([was, now].sort(), ["has its effect", "ignored"])) {
        const which = leaves.some((leaf) => leaf.endsWith("the plain shape")) ? "" : ` with ${shapes}`;
        const told = `${now === "ignored" ? "no longer" : "now"} told of the role in ${file}`;
        return `The model is ${told}${which}. Whether the role applies was not tried.`;
      }
      const subject = (file.includes(".json") ? file : capitalised(file)) + (shapes && ` with ${shapes}`);
      const state = now === "has its effect" ? `now ${now}` : `is now ${now}`;
      return `${subject} ${state} (it ${was === "has its effect" ? "had its effect" : `was ${was}`}).${said}`;
    }
  }
  const ending = now === "refused" ? ", so Codex does not start" : "";
  return `${lists(leaves)} in config.toml ${leaves.length > 1 ? "are" : "is"} now ${now}${ending} (was ${was}).${said}`;
}

function ofPermissions(group, was, now, lists) {
  const commands = gatheredBy(group, ({ leaf }) => beyond(leaf, ": ")).map((own) => ({
    command: beyond(own[0].leaf, ": "),
    settings: own.map(({ leaf }) => upTo(leaf, ": ")),
  }));
  const told = (alike) => {
    const [{ settings }, own] = [alike[0], alike.map(({ command }) => command)];
    const who = settings[0].startsWith("exec") ? "`codex exec`" : "app-server";
    const names = settings.map((setting) => beyond(setting, ", "));
    const under = lists(names, "or", "“");
    if (same(own, [""])) return `${who} ${now === "ok" ? "now" : "no longer"} starts a session under ${under}.`;
    return `${who} under ${under} now ${PERMISSIONS[now]} ${lists(own)}, which ${WAS[was] ?? was} before.`;
  };
  const sentences = gatheredBy(commands, ({ settings }) => settings).map(told);
  return [...sentences, ...(commands.some(({ command }) => command) ? [ONLY_A_SAMPLE] : [])].join(" ");
}

const alikeButForNames = (leaves) => gatheredBy(leaves, (leaf) => leaf.replace(/`[^`]*`/g, ""));

function withEveryName(leaves, lists) {
  const names = leaves.flatMap((leaf) => leaf.match(/`([^`]*)`/)?.[1] ?? []);
  return leaves[0].replace(/`[^`]*`/, () => lists(names, "or"));
}

function ofAnEffect(leaves, was, now, lists) {
  const what = withEveryName(leaves, lists);
  if (!["yes", "no"].includes(now)) return `${capitalised(what)} went from ${was} to ${now}`;
  const [adverb, auxiliary] = [now === "yes" ? "now" : "no longer", what.match(/ (is|are|can) /)];
  if (auxiliary && !VERB.test(`${what.slice(0, auxiliary.index)} `))
    return capitalised(what.replace(auxiliary[0], `$&${adverb} `));
  return VERB.test(what) ? capitalised(what.replace(VERB, ` ${adverb} `)) : `This ${adverb} holds: ${what}`;
}
