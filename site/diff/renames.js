// Which of the things that came stand in for things that went.

const NAMED_BY_PROSE = ["screen", "shows", "warning", "endpoint", "context"];
const endOf = (name) => name.split(/[./]/).at(-1).replace(/[-_]/g, "").toLowerCase();

function renames(group) {
  const named = group.filter(({ kind, leaf }) => !NAMED_BY_PROSE.includes(kind) && !/^[[“]/.test(leaf));
  const [gone, come] = ["removed", "added"].map((what) => named.filter((delta) => delta.what === what));
  const areAlone = unique([...gone, ...come].map(({ leaf }) => leaf)).length === 2;
  const pairs = new Map();
  for (const old of gone) {
    const beside = come.filter((one) => isBeside(one, old));
    const fitting = unique(beside.filter((one) => same(one.after.types, old.before.types)).map(({ leaf }) => leaf));
    const alike = fitting.filter((leaf) => {
      const [one, other] = [endOf(leaf), endOf(old.leaf)];
      return one === other || (areAlone && 2 * lettersInCommon(one, other) >= 0.75 * (one.length + other.length));
    });
    if (alike.length === 1) pairs.set(old.leaf, alike[0]);
  }
  return pairs;
}

// As difflib counts them: the longest common piece, and then the same on each side of it.
function lettersInCommon(one, other) {
  for (let length = Math.min(one.length, other.length); length > 0; length--) {
    for (let start = 0; start + length <= one.length; start++) {
      const there = other.indexOf(one.slice(start, start + length));
      if (there < 0) continue;
      const left = lettersInCommon(one.slice(0, start), other.slice(0, there));
      return left + length + lettersInCommon(one.slice(start + length), other.slice(there + length));
    }
  }
  return 0;
}

const isBeside = (now, old) =>
  (!old.scenarios.length || old.scenarios.some((name) => now.scenarios.includes(name))) &&
  (CONDITIONS.isOnlyInWalks(old) || !CONDITIONS.isOnlyInWalks(now));
