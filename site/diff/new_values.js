// The values and variants that a release only declares.

const MOST_USERS_IN_BRIEF = 2;

const isDeclaredAnew = ({ kind, what, gone }) =>
  ["schema", "field"].includes(kind) && ["added", "values"].includes(what) && !gone.length;

function areOnlyDeclared(own, found) {
  const grave = own.map(ruleFor).filter(({ level }) => level !== "info");
  const isAboutAValue = ({ id }) => ["read-value-added", "read-variant-added"].includes(id);
  if (!grave.length || !grave.every(isAboutAValue) || !own.every(isDeclaredAnew)) return false;
  const sent = new Set(found.filter(({ kind }) => ["reply", "message"].includes(kind)).flatMap(marks));
  return !own.flatMap(marks).some((mark) => sent.has(mark));
}

function ofNewValues(group, users, lists) {
  const holders = unique(group.map(({ name, owner, come }) => (come.length ? name : nameOf(owner))));
  const values = unique(group.flatMap(({ come, leaf }) => (come.length ? come : [leaf])));
  const remarks = group.every(({ after }) => after.experimental) ? ["experimental"] : [];
  if (users.length) remarks.push(`in ${listsOf(lists.most && MOST_USERS_IN_BRIEF)(users)}`);
  const where = remarks.length ? ` (${remarks.join(", ")})` : "";
  const noun = values.every((value) => value.startsWith("[")) ? `the variant${values.length > 1 ? "s" : ""} ` : "";
  return `${lists(holders)} ${holders.length > 1 ? "gain" : "gains"} ${noun}${lists(values)}${where}.`;
}
