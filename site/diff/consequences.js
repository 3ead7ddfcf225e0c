// Who is hit by a change, where the change itself does not say so.

function consequenceOf(delta) {
  const { id } = ruleFor(delta);
  const words = SURFACE.consequences[`${id} ${delta.kind}`] ?? SURFACE.consequences[id];
  return words ? ` ${words.replace("{}", SURFACE.programs[audiencesOf(delta)[0]] ?? "program")}` : "";
}
