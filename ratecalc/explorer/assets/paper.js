// The paper's bound at the present values: its numbers, and its charts against W, n and d.

const LOG_FEWEST_SAMPLES = Math.log(3);
const LOG_MOST_SAMPLES = 1000 * Math.LN10;
/** The curves are drawn at the sizes that the scan for crossovers has searched already. */
const SCANNED_SIZES = geometric(LOG_FEWEST_SAMPLES, LOG_MOST_SAMPLES, 80);
const NO_BEST_SIZE = "The bound is too flat for the search to be sure of the best W.";
/** The rounding error of a curve's log. */
const noiseOf = (log) => 1e-13 * Math.abs(log);

/** Theorem 3 as functions of log W and log n, and the two choices of log W. */
function paperBound(model, values) {
  const [estimation, approximation, total] = [
    model.estimation,
    model.approximation,
    model.bound,
  ].map((tree) => logOf(tree, values, ["W", "n"]));
  const smallest = logOf(model.smallest, values)();
  const size = logOf(model.published.W.formula, values, ["n"]);
  const whole = (W, round) =>
    Math.max(smallest, W < LOG_LARGEST_COUNT ? Math.log(round(Math.exp(W))) : W);

  const grids = new Map();

  function best(n) {
    // The estimation term only grows, so nothing is better once it alone passes the first value.
    const first = total(smallest, n);
    let largest = 2 * smallest;
    while (estimation(largest, n) < first) largest *= 2;
    if (!grids.has(largest)) grids.set(largest, geometric(smallest, largest, 16));
    const dips = dipsOn((W) => total(W, n), grids.get(largest), 1e-6);
    let [found, least] = [smallest, first];
    for (const W of dips) {
      const [below, above] = [whole(W, Math.floor), whole(W, Math.ceil)];
      for (const size of below === above ? [below] : [below, above]) {
        const value = total(size, n);
        if (value < least) [found, least] = [size, value];
      }
    }
    return found;
  }

  /** The best log W at the present n, to its printed digits however flat the bound is; or NaN. */
  function pinned() {
    const limits = [
      { ratio: ["mul", model.smallest, ["pow", ["symbol", "W"], ["number", "-1", "1"]]] },
    ];
    const problem = { objective: model.bound, limits, values, names: ["W"] };
    // The bound can rise from the smallest W before it dips, so the search starts past that.
    const found = pinMinimum(problem, [Math.max(best(values.get("n").log), 2)], []);
    if (!found) return NaN;
    const [W] = found.point;
    const candidates = new Set([whole(W, Math.floor), whole(W, Math.ceil), smallest]);
    const least = withEnoughBits((fixed) => {
      const { at } = preciseProblem(fixed, problem);
      const value = (log) =>
        at([
          log < LOG_LARGEST_COUNT
            ? fixed.log(fixed.from(Math.round(Math.exp(log))))
            : fixed.from(log),
        ]);
      return [...candidates].reduce((a, b) => (isLower(fixed, value(b), value(a)) ? b : a));
    });
    return least ?? NaN;
  }

  const published = (n) => whole(size(n), Math.round);
  return { estimation, approximation, total, smallest, best, pinned, published };
}

function tradeoffChart(model, values, bound, best, isPinned) {
  const n = values.get("n").log;
  const published = bound.published(n);
  const [least, atPublished] = [bound.total(best, n), bound.total(published, n)];
  const right = 1.15 * Math.max(best, published) + 3;
  const sizes = [...spaced(bound.smallest, right, 160), best, published].sort((a, b) => a - b);
  const curve = (f) => graph(sizes, (W) => f(W, n));
  const room = Math.max(4, 0.1 * Math.abs(least));
  const trivial = logOf(model.trivial, values)();
  const [low, high] = [least - room, atPublished + room];
  return chart(
    logAxis(["size ", model.symbols.W], bound.smallest - 0.02 * right, right),
    logAxis("excess risk", low, high),
    [
      line("sum", curve(bound.total), SKY, "solid", 4.5),
      line("estimation", curve(bound.estimation), VERMILION, "dash"),
      line("approximation", curve(bound.approximation), BLUE, "dashdot"),
      line(
        "predicting 0",
        low < trivial && trivial < high ? curve(() => trivial) : [],
        GREY,
        "dot",
        1,
      ),
      marks("the paper's choice", [[published, atPublished]], ORANGE, "square"),
      marks("true minimum", [[best, least]], BLACK, "circle"),
    ],
    (isPinned ? `The bound is least at W = ${count(best)}. ` : `${NO_BEST_SIZE} `) +
      `At the paper's W = ${count(published)} it is ${decimal(atPublished - least, 3)} times ` +
      "its least value.",
  );
}

/** The four curves against n, as functions of log n. */
function rateCurves(model, values, bound, areOrders) {
  const order = ({ formula }) => logOf(formula, values, ["n"]);
  const atSize = (choose) => remembered((n) => bound.total(choose(n), n));
  const curves = [
    [
      "published",
      areOrders ? order(model.published.rate) : atSize(bound.published),
      VERMILION,
      "dash",
    ],
    ["balanced", areOrders ? order(model.balanced.rate) : atSize(bound.best), BLUE, "solid"],
    ["minimax", order(model.minimax), GREEN, "dashdot"],
    ["slow rate", order(model.slow), GREY, "dot"],
  ];
  return curves.map(([name, at, colour, dash]) => ({ name, at, colour, dash }));
}

/** For each pair of curves, the last n up to 1e1000 at which they change places. */
function crossovers(curves) {
  const sizes = SCANNED_SIZES;
  const scans = curves.map(({ at }) => sizes.map((n) => at(n)));
  return curves
    .flatMap((first, i) =>
      curves.slice(0, i).flatMap((second, j) => {
        // Curves that only touch, or are one curve, differ by the error of the search alone.
        const apart = sizes
          .map((n, k) => ({ n, lead: scans[i][k] - scans[j][k] }))
          .filter(({ lead }) => Math.abs(lead) > 1e-5);
        const last = apart.findLastIndex(({ lead }) => lead * apart.at(-1).lead < 0);
        if (last < 0) return [];
        const lead = (x) => first.at(x) - second.at(x);
        const n = rootBetween(lead, apart[last].n, apart[last + 1].n);
        const isSure = isRootAt(lead, n, noiseOf(first.at(n)));
        const [lower, upper] = apart.at(-1).lead < 0 ? [first, second] : [second, first];
        return [{ n, isSure, value: first.at(n), lower: lower.name, upper: upper.name }];
      }),
    )
    .sort((a, b) => a.n - b.n);
}

/** The curves, each divided by `unit`, from n = 3 up to `right`. The first `mustFit` set the height. */
function curvesChart({ symbols }, curves, found, now, right, unit, label, mustFit, caption) {
  const sizes = [...SCANNED_SIZES.filter((n) => n < right), right];
  const lines = curves.map(({ name, at, colour, dash }) =>
    line(
      name,
      graph(sizes, (n) => at(n) - unit(n)),
      colour,
      dash,
    ),
  );
  const [low, high] = extent(
    lines.slice(0, mustFit).flatMap(({ points }) => points.map((point) => point[1])),
    1,
  );
  const crossings = found.filter(({ n }) => n < right).map(({ n, value }) => [n, value - unit(n)]);
  return chart(
    logAxis(["sample size ", symbols.n], LOG_FEWEST_SAMPLES, right),
    logAxis(label, low, high),
    [
      ...lines,
      presentLine(symbols.n, now, low, high),
      marks("crossover", crossings, BLACK, "diamond"),
    ],
    caption,
  );
}

function rateChart(model, curves, found, now, areOrders) {
  const right = Math.max(1.15 * now, Math.min(2 * now, now + 6 * Math.LN10));
  const present = curves.map(({ name, at }) => `${name} ${decimal(at(now), 3)}`);
  const label = areOrders ? "order, with constant 1" : "excess risk";
  const caption = `At the present n: ${present.join(", ")}.`;
  return curvesChart(
    model,
    curves,
    found,
    now,
    Math.max(right, 6 * Math.LN10),
    () => 0,
    label,
    4,
    caption,
  );
}

/** Out to the last crossover the curves lie too close to tell apart, so this draws ratios. */
function crossoverChart(model, curves, found, now) {
  const right = 1.15 * Math.max(now, 10 * Math.LN10, ...found.map(({ n }) => n));
  const sentences = found.map(
    ({ n, isSure, lower, upper }) =>
      `${lower} falls below ${upper} at ${isSure ? `n = ${decimal(n, 3)}` : `an n that is ${UNSURE}`}`,
  );
  const caption = found.length
    ? `The last crossovers that a scan up to n = 1e1000 finds: ${sentences.join("; ")}.`
    : "A scan up to n = 1e1000 finds no crossover.";
  return curvesChart(
    model,
    curves,
    found,
    now,
    right,
    curves[2].at,
    "ratio to minimax",
    3,
    caption,
  );
}

function exponentChart(model, values) {
  const [r, d] = [values.get("r").number, values.get("d").number];
  const [power] = model.balanced.rate.exponents;
  return levelChart(
    linearAxis(["smoothness ", model.symbols.r], 0, Math.max(10, 1.25 * r)),
    linearAxis(["dimension ", model.symbols.d], 0.5, Math.max(20, 1.25 * d)),
    { f: floatOf(power, values, ["r", "d"]), key: valuesRead([power], values, ["r", "d"]) },
    ["power of ", model.symbols.n],
    [marks("present r and d", [[r, d]], BLACK, "circle")],
    `The rate's power of n is ${exponentsOf(model.balanced.rate.exponents, values)[0]} here.`,
    { name: "the slow rate's power", value: exactly(model.slow.exponents[0], values).number },
  );
}

/** The log of the least n at which a falling curve reaches the target. NaN past 1e1000. */
function samplesFor(curve, target, tolerance) {
  const [gap, smallest] = [(n) => curve(n) - target, LOG_FEWEST_SAMPLES];
  if (gap(smallest) <= 0) return smallest;
  return gap(LOG_MOST_SAMPLES) > 0 ? NaN : rootBetween(gap, smallest, LOG_MOST_SAMPLES, tolerance);
}

function samplesChart(model, values) {
  const [now, target] = [values.get("d").number, values.get("excess").log];
  const last = Math.max(20, Math.ceil(1.25 * now));
  const dimensions = [...new Set([...spaced(1, last, 10).map(Math.round), now])].sort(
    (a, b) => a - b,
  );
  const needed = dimensions.map((d) => {
    const atD = new Map(values).set("d", new Fraction(BigInt(d)));
    const [, balanced, minimax] = rateCurves(model, atD, paperBound(model, atD), false);
    return [balanced, minimax].map(({ at }) => samplesFor(at, target, d === now ? 1e-9 : 1e-4));
  });
  const curve = (k) => dimensions.map((d, index) => [d, needed[index][k]]);
  const here = needed[dimensions.indexOf(now)][0];
  const bound = paperBound(model, values);
  const gap = (n) => bound.total(bound.best(n), n) - target;
  const isSure = here === LOG_FEWEST_SAMPLES || (here > 0 && isRootAt(gap, here, noiseOf(target)));
  const size = here < Math.log(1000) ? Math.ceil(Math.exp(here) - 1e-9) : decimal(here, 3);
  return chart(
    linearAxis(["dimension ", model.symbols.d], 0, 1.03 * last),
    logAxis("samples needed", ...extent([0, ...needed.flat()], 1.5)),
    [
      line("balanced", curve(0), BLUE),
      line("minimax", curve(1), GREEN, "dashdot"),
      marks("present d", [[now, here]], BLACK, "circle"),
    ],
    Number.isNaN(here)
      ? `At d = ${now}, the bound is still above ${decimal(target)} at n = 1e1000.`
      : `At d = ${now}, the bound reaches ${decimal(target)} at ` +
          (isSure ? `n = ${size}.` : `an n that is ${UNSURE}.`),
  );
}

function paperScene(model, state, values) {
  const [bound, n] = [paperBound(model, values), values.get("n").log];
  const [pinned, published] = [bound.pinned(), bound.published(n)];
  const isPinned = !Number.isNaN(pinned);
  const best = isPinned ? pinned : bound.best(n);
  const ifPinned = (text) => (isPinned ? text : UNSURE);
  const design = designFor(model, values, best);
  const shown = (order) => typeset(order.exponents, values, model.large);
  const row = (label, latex, key) => ({
    label,
    lead: `${latex} \\asymp `,
    cells: [[shown(model.published[key])], [shown(model.balanced[key])]],
  });
  const constant = (name) => [
    name,
    ["the loss's ", model.symbols[name]],
    decimal(logOf(model.loss_constants[name], values)()),
  ];
  const areOrders = state.get("curves") === "orders";
  const curves = rateCurves(model, values, bound, areOrders);
  let found;
  return {
    rate: model.balanced.rate,
    columns: ["the paper's choice", "the true minimiser"],
    orders: [
      row("size W", "W", "W"),
      row("depth", "J", "depth"),
      row("rate", "\\text{rate}", "rate"),
    ],
    numbers: [
      ["W", "best W", ifPinned(count(best))],
      ["bound", "best bound", decimal(bound.total(best, n))],
      ["depth", "hidden layers", ifPinned(String(design.depth))],
      ["width", "width", ifPinned(count(design.width))],
      ["parameters", "parameters", ifPinned(count(design.parameters))],
      ["published_W", "the paper's W", count(published)],
      ["published_bound", "the paper's bound", decimal(bound.total(published, n))],
      ...["eta", "L", "M"].map(constant),
    ],
    charts: {
      tradeoff: () => tradeoffChart(model, values, bound, best, isPinned),
      rate: () => rateChart(model, curves, (found ??= crossovers(curves)), n, areOrders),
      crossovers: () => crossoverChart(model, curves, (found ??= crossovers(curves)), n),
      exponent: () => exponentChart(model, values),
      samples: () => samplesChart(model, values),
      network: () =>
        isPinned ? networkChart(model, values, design, best) : emptyChart(NO_BEST_SIZE),
      sweep: () => sweepChart(model, values),
    },
  };
}

// A stored sweep over its prediction.

function sweepChart({ sweep, balanced, symbols }, values) {
  const inLogs = (points) => points.map((point) => point.map(Math.log));
  const [runs, means] = [inLogs(sweep.runs), inLogs(sweep.means)];
  const centre = centreOf(means);
  const ends = [means[0][0], means.at(-1)[0]];
  // The theorem gives no constant, so each line goes through the centre of the measurements.
  const sloping = (slope) => graph(ends, (n) => centre[1] + slope * (n - centre[0]));
  const [steep, shallow] = sweep.interval.map(sloping);
  const present = floatOf(balanced.rate.exponents[0], values)();
  const hasMoved = Math.abs(present - sweep.predicted) > 1e-12;
  const slope = (number) => signed(number.toFixed(3));
  const heights = [...runs, ...steep, ...shallow, ...sloping(sweep.predicted)].map(
    (point) => point[1],
  );
  return chart(
    logAxis(["sample size ", symbols.n], ...extent(ends, 0.3)),
    logAxis("excess risk", ...extent(heights, 0.4)),
    [
      area("95% interval", [...steep, ...shallow.reverse()], BLUE, 0.2),
      line(`predicted: ${slope(sweep.predicted)}`, sloping(sweep.predicted), VERMILION, "dash"),
      line(`at the sliders: ${slope(present)}`, hasMoved ? sloping(present) : [], GREEN, "dashdot"),
      line(`measured: ${slope(sweep.slope)}`, sloping(sweep.slope), BLUE),
      marks("one fit", runs, SKY, "diamond", 6),
      marks("geometric mean", means, BLUE, "circle", 8),
    ],
    `The sweep at r = ${sweep.r}, d = ${sweep.d} has slope ${slope(sweep.slope)}, with 95% interval ` +
      `${sweep.interval.map(slope).join(" to ")}: ${sweep.verdict}. The lines' height is fitted. ` +
      sweep.warnings.join(" "),
  );
}
