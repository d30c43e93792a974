// The regimes of the user's bound over one or two parameters, with the others as they are set.

/** Beside a constant term, a regime's rate is that of the rest of the bound. */
const lessConstant = (regime) => (regime?.is_reducible ? ", less the constant term," : "");
const powerLabel = ({ large, symbols, regimes }) => [
  "power of ",
  symbols[large.name],
  regimes.some(({ is_reducible }) => is_reducible) ? ", less constant" : "",
];

/** The formulas that decide the regime, as functions of `names`, and the regime of their signs. */
function regimeMap(model, values, names) {
  const assumed = assumedOf(model.assumed);
  const compared = [assumed, ...model.regimes.map(({ when }) => when)].flatMap(comparedIn);
  const written = compared.map((tree) => JSON.stringify(tree));
  const keys = [...new Set(written)];
  const place = new Map(compared.map((tree, k) => [tree, keys.indexOf(written[k])]));
  const formulas = keys.map((key) => floatAt(compared[written.indexOf(key)], values, names));
  function signsAt(x, y) {
    const [point, signs] = [[x, y], []];
    for (let k = 0; k < formulas.length; k++) signs.push(Math.sign(formulas[k](point)));
    return signs;
  }
  function decided(signs) {
    const applies = (condition) => holdsWith(condition, (tree) => signs[place.get(tree)]);
    return applies(assumed) ? model.regimes.findIndex(({ when }) => applies(when)) : -1;
  }
  // A tree with a level for each formula, and a branch for each of its signs or for none.
  const known = [];
  function regimeOf(signs) {
    let node = known;
    for (let k = 0; k < signs.length; k++) node = node[(signs[k] + 2) | 0] ??= [];
    return (node[0] ??= decided(signs));
  }
  const deciders = formulas.map((formula) => (x, y) => formula([x, y]));
  return { deciders, signsAt, regimeOf, labelAt: (x, y) => regimeOf(signsAt(x, y)) };
}

/** The signs at a point that is known only to rounding: one that changes beside it is 0. */
function signsAround(map, [x, y], cell) {
  const [dx, dy] = cell.map((size) => size / 1e6);
  const around = [-dx, dx].flatMap((a) => [-dy, dy].map((b) => map.signsAt(x + a, y + b)));
  return around[0].map((sign, k) => (around.every((signs) => signs[k] === sign) ? sign : 0));
}

/** For each regime, the `segments` and `corners` on which it holds without holding beside them. */
function tiesOn({ xs, ys }, model, map, signs) {
  const ties = model.regimes.map(() => ({ segments: [], corners: [] }));
  const cell = [xs[1] - xs[0], ys[1] - ys[0]];
  map.deciders.forEach((decider, k) => {
    const own = signs.map((row) => row.map((each) => each[k]));
    for (const ends of zeroSegments(decider, xs, ys, own)) {
      const segment = ends.map(([near]) => near);
      const sides = ends[0].map((point) => map.signsAt(...point));
      const on = map.regimeOf(sides[0].map((sign, m) => (sign === sides[1][m] ? sign : 0)));
      if (on >= 0 && !sides.map(map.regimeOf).includes(on)) ties[on].segments.push(segment);
      map.signsAt(...segment[1]).forEach((sign, m) => {
        if (m === k || sign === sides[0][m]) return;
        const point = commonZero(decider, map.deciders[m], segment[0], cell);
        const there = point ? signsAround(map, point, cell) : [];
        if (there[k] === 0 && there[m] === 0) ties[map.regimeOf(there)]?.corners.push(point);
      });
    }
  });
  return ties;
}

function phaseChart(model, state, values) {
  const plane = planeOf(model, state, values, "phases");
  const map = regimeMap(model, values, plane.names);
  const signs = plane.ys.map((up) => plane.xs.map((along) => map.signsAt(along, up)));
  const over = listed(plane.names.map((name) => model.symbols[name]));
  const legends = model.regimes.map(({ line }) => line);
  const ties = tiesOn(plane, model, map, signs);
  return regionChart(plane, map.labelAt, legends, ["The regimes over ", over, "."], ties);
}

/** With one regime, the rate's power over two parameters. */
function powersChart(model, state, values) {
  const names = ["x-axis", "y-axis"].map((menu) => state.get(menu));
  if (names[0] === names[1]) return emptyChart("Pick two different parameters for the map.");
  const [[only], map] = [model.regimes, regimeMap(model, values, names)];
  const power = floatOf(only.rate.exponents[0], values, names);
  const trees = [
    only.rate.exponents[0],
    ...[assumedOf(model.assumed), only.when].flatMap(comparedIn),
  ];
  const here = names.map((name) => values.get(name).number);
  const inRate = ` in the rate${lessConstant(only).slice(0, -1)}.`;
  return levelChart(
    ...names.map((name) => parameterAxis(model, values, name)),
    { f: (x, y) => (map.labelAt(x, y) ? NaN : power(x, y)), key: valuesRead(trees, values, names) },
    powerLabel(model),
    [marks("present values", [here], BLACK, "circle")],
    ["The colour is the power of ", model.symbols[model.large.name], inRate],
  );
}

function ownExponentChart(model, state, values, regime) {
  const name = state.get("x-axis") ?? model.choices.phases[0];
  const x = parameterAxis(model, values, name);
  const map = regimeMap(model, values, [name]);
  const xs = across(x, 300, Math.SQRT1_2);
  const indices = xs.map((along) => map.labelAt(along));
  const pieces = model.regimes.map(({ rate }, index) => {
    if (!rate || !indices.includes(index)) return [];
    const power = floatOf(rate.exponents[0], values, [name]);
    return xs.flatMap((along, i) =>
      indices[i] === index ? [[along, power(along)]] : indices[i - 1] === index ? [null] : [],
    );
  });
  const here = regime?.rate
    ? [[values.get(name).number, floatOf(regime.rate.exponents[0], values)()]]
    : [];
  const label = powerLabel(model);
  const heights = [...pieces.flat(), ...here].map((point) => point?.[1]);
  const y = linearAxis(label, ...extent(heights, 0.05));
  const texts = pieces.flatMap((piece, index) => {
    const points = within(piece.filter(Boolean), x, y);
    return points.length && pieces.length > 1
      ? [labelAmong(points, String(index + 1), x, y, here)]
      : [];
  });
  const power = here.length && exponentsOf(regime.rate.exponents, values)[0];
  const large = model.symbols[model.large.name];
  return chart(
    x,
    y,
    [
      line([label, texts.length ? ", by regime" : ""], joined(pieces), BLUE),
      marks("present values", here, BLACK, "circle"),
    ],
    power ? ["The rate's power of ", large, `${lessConstant(regime)} is ${power} here.`] : NO_RATE,
    { texts },
  );
}
