// The terminal asks a second model for a session's title. That model and its effort are no default of the user's.

function apartFromSideRequests(fact, pair, sides) {
  const [before, after] = pair;
  if (!SURFACE.chosenForEachRequest.includes(fact) || pair.every(({ values }) => values.length < 2)) return [pair];
  const [was, now] = pair.map((facts, index) => ofTheTurn(fact, facts, sides[index]));
  if (!was.length || !now.length || same(was, now)) return [pair];
  const halfway = unique([...before.values.filter((value) => !was.includes(value)), ...now]).sort();
  return [
    [
      { ...before, values: was },
      { ...after, values: now },
    ],
    [{ ...after, values: halfway }, after],
  ];
}

function ofTheTurn(fact, { values }, position) {
  return values.filter((value) => RECORDED.get(fact).some((item) => same(factsAt(item, position)?.values, [value])));
}
