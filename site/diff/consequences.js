// Who is hit by a change, where the change itself does not say so.

function consequenceOf(group) {
  const [delta] = sortedBy(group, (one) => [LEVELS.indexOf(ruleFor(one).level)]);
  const graded = `${ruleFor(delta).id} ${delta.fact}`;
  const words = Object.entries(SURFACE.consequences).find(([start]) => graded.startsWith(start))?.[1];
  return words ? ` ${words.replace("{}", SURFACE.programs[audiencesOf(delta)[0]] ?? "program")}` : "";
}
