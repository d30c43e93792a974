// The user's own bound as numbers: its least value, and the size at which that meets a target.

const LOG_LARGEST_SIZE = 300 * Math.LN10;

/** The choice and the value that the engine gives at a size. Null where it gives none. */
function answersAlong(model, values, regime, size) {
  const formula = (tree) => logOf(tree, values, [size]);
  const of = remembered(({ choice, value, rate }) => ({
    choices: choice.map(formula),
    value: formula((value ?? rate).formula),
  }));
  const conditions = [assumedOf(model.assumed), ...model.regimes.map(({ when }) => when)];
  if (!conditions.flatMap(comparedIn).some((tree) => varies(tree, [size]))) return () => of(regime);
  // An answer that holds at every size can change from case to case as the size does.
  const tests = model.regimes.map(({ when }) =>
    testOf(["and", assumedOf(model.assumed), when], values, [size], [true]),
  );
  const now = values.get(size)?.log ?? 0;
  return (n) => {
    const found = n === now ? regime : model.regimes.find((_, k) => tests[k]([n]));
    return found?.choice ? of(found) : null;
  };
}

/** Points are the logs of the variables, and n is the log of the parameter called `size`. */
function ownBound(model, values, regime, size) {
  const posed = model.problems[regime.problem];
  const variables = model.variables.map(({ name }) => name);
  const formula = (tree) => logOf(tree, values, [...variables, size]);
  // Beside a constant term, the rest of the bound would be drawn as a flat line.
  const [drawn, label] = regime.is_reducible
    ? [formula(posed.reducible), "bound less its constant"]
    : [formula(posed.bound), "bound"];
  const terms = posed.terms.filter(({ is_constant }) => !(is_constant && regime.is_reducible));
  const objective = posed.moving ?? (regime.is_reducible ? posed.reducible : posed.bound);
  const gaps = posed.gaps.map((gap) => ({
    ...gap,
    at: formula(gap.formula),
    variableAt: logOf(gap.variable, values, ["gap-value", size]),
  }));
  const poles = gaps.filter(({ is_pole }) => is_pole);
  const objectiveAt = logAt(objective, values, [...variables, size]);
  // Just past a pole its term is negative, and the sum is as small as one likes.
  const movingAt = (logs) =>
    poles.some(({ at }) => Number.isNaN(at(...logs))) ? NaN : objectiveAt(logs);
  const moving = (...logs) => movingAt(logs);
  const ratios = posed.limits.map(({ ratio }) => logAt(ratio, values, [...variables, size]));
  const limitsOn = (completed) =>
    ratios.map((ratio, k) => ({
      isEquality: posed.limits[k].is_equality,
      excess: (point) => ratio(completed(point)),
    }));
  const solved = posed.solved.map((each) => ({
    ...each,
    at: logAt(each.formula, values, [...variables, size]),
  }));
  const factors = model.controls.filter(({ name, is_log }) => is_log && name !== size);
  const logs = factors.map(({ name }) => Math.abs(values.get(name).log));
  const largestFactor = Math.max(0, ...logs.filter(Number.isFinite));
  const answerAt = answersAlong(model, values, regime, size);
  const asymptotic = (n) => answerAt(n)?.choices.map((choice) => choice(n)) ?? null;
  const claimed = (n) => answerAt(n)?.value(n) ?? NaN;
  const limits = limitsOn((same) => same);
  const isAllowed = (point, n) => isWithin(limits, [...point, n]);

  /** The least point found, or null. The variable with index `held` stays as in `guess`. */
  function best(n, guess = asymptotic(n), held = -1) {
    if (!guess) return null;
    const whole = [...guess, n];
    const given = solved.find(({ index }) => index !== held);
    const moved = [...guess.keys()].filter((index) => index !== held && index !== given?.index);
    function completed(free) {
      for (let k = 0; k < free.length; k++) whole[moved[k]] = free[k];
      if (given) whole[given.index] = given.at(whole);
      return whole;
    }
    const start = moved.map((index) => (Number.isFinite(guess[index]) ? guess[index] : 0));
    const reach = 40 + 4 * Math.max(Math.abs(n), largestFactor, ...start.map(Math.abs));
    const found = minimise(
      (free) => movingAt(completed(free)),
      limitsOn(completed).filter((_, k) => k !== given?.limit),
      start,
      reach,
      posed.has_steps && held < 0,
    );
    return found && completed(found).slice(0, -1);
  }

  /** Whether the value at the point is resolved, and no step along an axis lowers it. */
  function isSettled(point, n) {
    const here = moving(...point, n);
    const scale = Math.max(1, 1e-3 * Math.abs(here));
    const changes = (steps) =>
      point
        .flatMap((x, k) =>
          steps.flatMap((step) => [point.with(k, x - step), point.with(k, x + step)]),
        )
        .filter((other) => isAllowed(other, n))
        .map((other) => (moving(...other, n) - here) / scale);
    const isSteep = !posed.has_steps && changes([1e-7]).some((change) => change > 3e-4);
    return !isSteep && !changes([1e-7, 1e-5, 1e-3, 0.1, 10]).some((change) => change < -1e-5);
  }

  const at = (point, n) => (point && isAllowed(point, n) ? drawn(...point, n) : NaN);

  /** The log of the least value as `drawn`. NaN unless it can be trusted. */
  const least = remembered((n) => {
    const point = best(n);
    return point && isSettled(point, n) ? at(point, n) : NaN;
  });

  /**
   * At the present size: a `point` to draw, whether it `isPinned` to the digits that are printed,
   * and the logs of the bound there, `whole` and as `drawn`. They are NaN where they are in doubt.
   */
  function minimum(n) {
    const found = best(n);
    if (!found) return null;
    const wanted = [posed.bound, regime.is_reducible ? posed.reducible : posed.bound];
    const problem = { objective, limits: posed.limits, values, names: variables };
    // Between the steps of a floor or a ceiling, almost any point is a local minimum.
    const starts = posed.has_steps ? [] : [found, asymptotic(n)];
    for (const start of starts.filter((point) => point.every((x) => Math.abs(x) < FARTHEST))) {
      const pinned = pinMinimum(problem, start, [...wanted, objective]);
      const excess = pinned ? pinned.logs[2] - moving(...found, n) : NaN;
      if (excess < 1e-5 * Math.max(1, Math.abs(pinned?.logs[2])))
        return {
          point: pinned.point,
          isPinned: true,
          whole: pinned.logs[0],
          drawn: pinned.logs[1],
        };
    }
    const [whole, drawn] = wanted.map((tree) =>
      isSettled(found, n) ? logOf(tree, values, variables)(...found) : NaN,
    );
    return { point: found, isPinned: false, whole, drawn };
  }

  /** The search may miss the lowest step of a floor or a ceiling. */
  const leastText = posed.has_steps ? atMost : decimal;
  const smallest = model.large ? LOG_FEWEST_SAMPLES : 0;
  const search = { asymptotic, claimed, best, least, minimum, at, leastText };
  return { posed, size, smallest, formula, drawn, label, terms, gaps, ...search };
}

/**
 * The first size in a scan at which the least value meets the target: its log `n`, which is
 * NaN if there is none, and its `text`. `target` is the log of what the drawn bound must reach.
 */
function sizeForTarget(model, values, regime, bound) {
  const whole = ["symbol", model.target];
  const less = ["add", whole, ["mul", ["number", "-1", "1"], bound.posed.constant]];
  const target = logOf(regime.is_reducible ? less : whole, values)();
  if (!Number.isFinite(target)) return { target, n: NaN, text: "none" };
  const gap = (n) => bound.least(n) - target;
  const scanned = [bound.smallest];
  while (!(gap(scanned.at(-1)) <= 0) && scanned.at(-1) < LOG_LARGEST_SIZE)
    scanned.push(Math.min(1 + 1.5 * scanned.at(-1), LOG_LARGEST_SIZE));
  let [low, n] = scanned.slice(-2);
  if (n === undefined) return { target, n: low, text: count(low), scanned };
  if (!(gap(n) <= 0)) return { target, n: NaN, text: gap(n) > 0 ? "none found" : UNSURE, scanned };
  // The smallest sizes may allow no choice at all, and a root needs a value on either side.
  while (!Number.isFinite(gap(low) - gap(n)) && n - low > 1e-9) {
    const middle = (low + n) / 2;
    [low, n] = gap(middle) <= 0 ? [low, middle] : [middle, n];
  }
  if (gap(low) > 0) n = rootBetween(gap, low, n, 1e-7);
  const [before, after] = [gap(n - 3e-5), gap(n + 3e-5)];
  const noise = bound.posed.limits.length ? SLACK : 1e-9;
  if (!(after < -noise && before > noise)) return { target, n, text: UNSURE, scanned };
  // A count must not be rounded down to one that is not enough.
  const nearest = Math.round(Math.exp(n));
  const enough = () => String(nearest + !(gap(Math.log(nearest)) <= 1e-12));
  const text = n < Math.log(1e4) ? enough() : roundedUp(n - 1e-7, 3);
  return { target, n, text: bound.posed.has_steps ? `at most ${text}` : text, scanned };
}
