// The user's own bound at the present values: its numbers, and its charts against a variable or a size.

const TERM_STYLES = [
  [VERMILION, "dash"],
  [BLUE, "dashdot"],
  [BLACK, "dot"],
  [GREEN, "solid", 1.25],
  [PURPLE, "dash", 3],
  [ORANGE, "dot", 3.5],
];

const NO_CHOICE = "At this size the search found no choice within the constraints.";
const NO_RATE = "There is no rate here.";

const choiceName = (model) => (model.large ? "asymptotic choice" : "stated choice");

const ROOM = 5; // In natural logs, around the least value and the choice.

/**
 * What the trade-off is drawn against: its `name`, the `place` of a point on that axis, and the
 * best `pointAt` a place. A valley close to a finite end shows only against a gap such as 1 - gamma.
 */
function tradeoffAxis(name, bound, n, best, held) {
  const against = (name, place, variableAt) => ({
    name,
    place,
    pointAt(x) {
      const variable = variableAt(x, n);
      return Number.isFinite(variable) ? bound.best(n, best.with(held, variable), held) : null;
    },
  });
  for (const gap of bound.gaps.filter(({ index }) => index === held)) {
    const axis = against(gap.line, (point) => gap.at(...point, n), gap.variableAt);
    const isPastEnd = (step) => Number.isNaN(axis.place(best.with(held, best[held] + step)));
    const rises = () =>
      bound.at(axis.pointAt(axis.place(best) - ROOM), n) > bound.at(best, n) + 1e-4;
    if ([-0.2, 0.2].some(isPastEnd) && rises()) return axis;
  }
  return against(name, (point) => point[held], Number);
}

/** How far to draw on either side of the least value. Exponentials leave the chart at once. */
function valleyMargin(heightAt) {
  const isSteep = (heights) =>
    heights.some((height) => height > ROOM) && !heights.some((height) => height <= ROOM);
  let margin = ROOM;
  while (margin > 1e-7 && isSteep([-margin / 3, margin / 3].map(heightAt))) margin /= 2;
  return margin;
}

/** The size at which to end a chart: `right`, unless the falling `value` passes `lowest` before. */
function endOfFall(value, left, right, lowest) {
  if (!(value(right) < lowest)) return right;
  for (let step = 0; step < 8; step++) {
    const middle = (left + right) / 2;
    [left, right] = value(middle) < lowest ? [left, middle] : [middle, right];
  }
  return right;
}

function ownTradeoffChart(model, state, bound, n, minimum) {
  if (!minimum) return emptyChart(NO_CHOICE);
  const best = minimum.point;
  const held = Math.max(
    0,
    model.variables.findIndex(({ name }) => name === state.get("plot-against")),
  );
  const name = model.symbols[model.variables[held].name];
  const [least, guess] = [minimum.drawn, bound.asymptotic(n)];
  const [atGuess, lowest] = [bound.at(guess, n), Number.isNaN(least) ? bound.at(best, n) : least];
  const axis = tradeoffAxis(name, bound, n, best, held);
  const [found, guessed] = [best, guess].map(axis.place);
  const margin = valleyMargin((step) => bound.at(axis.pointAt(found + step), n) - lowest);
  const highest = lowest + 30;
  const isGuessShown = margin === ROOM || atGuess < highest;
  const [left, right] = extent(isGuessShown ? [found, guessed] : [found], margin);
  const places = [...spaced(left, right, best.length > 1 ? 40 : 200), found].sort((a, b) => a - b);
  const path = places.map(axis.pointAt);
  const curve = (f) => path.map((point, k) => point && [places[k], f(...point, n)]);
  const terms =
    bound.terms.length > 1 && bound.terms.length <= TERM_STYLES.length ? bound.terms : [];
  const subject = bound.label === "bound" ? "value" : "value less the constant term";
  const place = minimum.isPinned
    ? [", at ", name, ` = ${decimal(best[held])}.`]
    : [". The search can't be sure of the best ", name, "."];
  return chart(
    logAxis(axis.name, left, right),
    logAxis(
      bound.label,
      ...extent(isGuessShown ? [lowest, Math.min(atGuess, highest)] : [lowest], ROOM),
    ),
    [
      line(terms.length ? "sum" : bound.label, curve(bound.drawn), SKY, "solid", 4.5),
      ...terms.map((term, k) =>
        line(term.line, curve(bound.formula(term.formula)), ...TERM_STYLES[k]),
      ),
      marks(
        choiceName(model),
        Number.isNaN(atGuess) ? [] : [[guessed, atGuess]],
        ORANGE,
        "square",
        12,
      ),
      marks("least found", Number.isNaN(least) ? [] : [[found, least]], BLACK, "circle", 8),
    ],
    [
      Number.isNaN(least)
        ? "The search can't be sure of the least value."
        : [`The least ${subject} found is ${bound.leastText(least)}`, place],
      best.length > 1 ? [" At each ", name, ", the other variables are at the best found."] : "",
    ],
  );
}

function ownRateChart(model, values, regime, bound, now) {
  const size = model.symbols[bound.size];
  const [left, usual] = [Math.min(bound.smallest, now), 1.15 * Math.max(now, 10 * Math.LN10)];
  const right = endOfFall(bound.claimed, now, usual, 3 * Math.min(bound.claimed(now), -40));
  // Logs bend a curve at its start, and an exponential at its end.
  const sizes = spaced(0, 1, 30).map(
    (t) => left + (right - left) * t ** (right < usual ? 0.6 : 1.5),
  );
  const claim = regime.value?.line ?? typeset(regime.rate.exponents, values, model.large);
  const atChoice = graph(sizes, (n) => bound.at(bound.asymptotic(n), n));
  const lines = [
    line("least found", graph(sizes, bound.least), SKY, "solid", 4.5),
    line(choiceName(model), model.variables.length ? atChoice : [], VERMILION, "dash"),
    line(claim, graph(sizes, bound.claimed), BLUE, "dashdot"),
  ];
  const [low, high] = extent(
    [lines[0], lines[2]].flatMap(({ points }) => points.map((point) => point[1])),
    1.5,
  );
  const opening = regime.is_reducible ? "Less its constant term, the" : "The";
  const meaning = regime.value
    ? "The least value, beside the formula that is stated above."
    : [`${opening} minimum has the order `, claim, ", which is drawn with constant 1."];
  return chart(
    logAxis(size, left, right),
    logAxis(bound.label, low, high),
    [...lines, presentLine(size, now, low, high)],
    [
      meaning,
      lines[0].points.some(([, value]) => Number.isNaN(value))
        ? " The least value is left out where the search found none that it is sure of."
        : "",
    ],
  );
}

function ownSamplesChart(model, state, regime, bound, needed) {
  const [size, goal] = [model.symbols[bound.size], state.get(model.target)];
  const { target, n, text, scanned } = needed;
  if (!scanned)
    return emptyChart(`The constant term alone is ${goal} or more, so no size is enough.`);
  const usual = 1.3 * Math.max(n || 0, 6 * Math.LN10);
  const right = n ? endOfFall(bound.least, n, usual, Math.min(target, 1.5 * target) - 40) : usual;
  const sizes = [
    ...spaced(bound.smallest, right, right < usual ? 24 : 12),
    ...scanned.filter((x) => x < right),
    n,
  ];
  // Only a value that is lower than all before it says where a target is first met.
  const points = [];
  for (const x of sizes.filter(Number.isFinite).sort((a, b) => a - b)) {
    if (bound.least(x) < (points.at(-1)?.[0] ?? Infinity)) points.push([bound.least(x), x]);
  }
  const [first, last] = extent([...points.map(([value]) => value), target], 0.5);
  const [low, high] = extent([bound.smallest, right], 0.5);
  const verdict = Number.isNaN(n)
    ? ["A scan up to ", size, ` = 1e300 finds no least value that is surely ${goal} or below.`]
    : n === bound.smallest
      ? [`The least value is ${goal} or below already at `, size, ` = ${text}.`]
      : [`In a scan, the least value first reaches ${goal} at `, size, ` = ${text}.`];
  return chart(
    logAxis(regime.is_reducible ? "target less the constant" : "target", first, last),
    logAxis([size, " needed"], low, high),
    [
      line("at the best choice", points, BLUE),
      line(
        `target ${goal}`,
        [low, high].map((y) => [target, y]),
        BLACK,
        "solid",
        0.75,
      ),
      marks("first met", Number.isNaN(n) ? [] : [[target, n]], BLACK, "circle"),
    ],
    text === UNSURE && n
      ? [`The least value reaches ${goal} at a size that is ${UNSURE}.`]
      : verdict,
  );
}

/** The numbers at the present values, and the charts that need a search. */
function searched(model, state, values, regime) {
  const size = state.get("sample-size") ?? model.sizes[0] ?? "";
  const [bound, n] = [ownBound(model, values, regime, size), values.get(size)?.log ?? 0];
  const minimum = bound.minimum(n);
  const numbers = [];
  if (minimum) {
    const { point, isPinned, whole, drawn } = minimum;
    numbers.push(
      ...model.variables.map(({ name }, k) => [
        `best ${name}`,
        ["best ", model.symbols[name], " found"],
        isPinned ? decimal(point[k]) : UNSURE,
      ]),
      ["bound", point.length ? "least value found" : "value", bound.leastText(whole)],
    );
    if (regime.is_reducible)
      numbers.push(["reducible", "less its constant", bound.leastText(drawn)]);
  }
  if (!model.large) numbers.push(["formula", "value of the formula", decimal(bound.claimed(n))]);
  const needed = model.target && sizeForTarget(model, values, regime, bound);
  if (needed) numbers.push(["samples", [model.symbols[size], " for the target"], needed.text]);
  const charts = {
    tradeoff: () => ownTradeoffChart(model, state, bound, n, minimum),
    rate: () => ownRateChart(model, values, regime, bound, n),
    samples: () => ownSamplesChart(model, state, regime, bound, needed),
  };
  return { numbers, charts, notice: minimum ? undefined : NO_CHOICE };
}

function ownScene(model, state, values) {
  const broken = model.assumed.filter(({ when }) => !holds(when, values));
  const index = broken.length ? -1 : model.regimes.findIndex(({ when }) => holds(when, values));
  const regime = model.regimes[index];
  const isOneOfMany = regime && model.large && model.regimes.length > 1;
  const conditions = listed(broken.map(({ line }) => line));
  const notice = regime
    ? regime.reason &&
      `${isOneOfMany ? `Regime ${index + 1} has` : "Here there is"} no answer: ${regime.reason}.`
    : broken.length
      ? [`These values break the assumption${broken[1] ? "s" : ""} `, conditions, "."]
      : "No answer covers these values.";
  const isSearched = !notice && model.problems[regime.problem];
  const found = isSearched ? searched(model, state, values, regime) : { numbers: [], notice };
  const empty = () => emptyChart(notice ?? "Of a lower bound, only the orders are shown.");
  const { rows = [], remarks = [] } = regime?.statement ?? {};
  return {
    columns: rows.length ? [model.large ? "at these values" : "for all values"] : [],
    notice: found.notice,
    broken: broken.map(({ when, line }) => ({ line, names: comparedIn(when).flatMap(symbolsIn) })),
    orders: rows.map(({ label, lead, parts }) => ({
      label,
      lead,
      cells: [restated(parts, model, values)],
    })),
    remarks: remarks.map((parts) => restated(parts, model, values)),
    numbers: [...(isOneOfMany ? [["regime", "regime", String(index + 1)]] : []), ...found.numbers],
    rate: regime?.rate,
    charts: {
      ...(found.charts ?? { tradeoff: empty, rate: empty, samples: empty }),
      phases: () => phaseChart(model, state, values),
      powers: () => powersChart(model, state, values),
      exponent: () => ownExponentChart(model, state, values, regime),
      leads: () => leadsChart(model, state, values),
    },
  };
}
