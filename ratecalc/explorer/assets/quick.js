// The evaluation that the searches call thousands of times for one redraw. Most bounds are sums of
// products of positive things, whose logs a flat list of steps gives with nothing to allocate.

const [RAISE, MULTIPLY, ADD, LOG, LARGER, SMALLER, OTHER] = [0, 1, 2, 3, 4, 5, 6];
const OF_TWO = { mul: MULTIPLY, add: ADD, max: LARGER, min: SMALLER };

const isLost = (log, error) => !(error <= 1e-9 + 1e-12 * Math.abs(log));

/** The varying parts of a sum or a product, after all the rest as one. */
function gathered([kind, ...parts], names) {
  const fixed = parts.filter((part) => !varies(part, names));
  const moving = parts.filter((part) => !fixed.includes(part));
  return [...(fixed[1] ? [[kind, ...fixed]] : fixed), ...moving];
}

/** Step k leaves the log of a positive part in `logs[k]`, and a bound on its error in `errors[k]`. */
function stepsOf(tree, values, names) {
  const [logs, errors] = [names.map(() => 0), names.map(() => 0)];
  const steps = [];
  const constant = remembered((node) => compile(node, values)([]));
  const kept = (log, error) => (errors.push(error), logs.push(log) - 1);
  function step(kind, a = 0, b = 0, power = 0, slack = 0, formula = null) {
    steps.push({ kind, to: kept(0, 0), a, b, power, slack, formula });
    return logs.length - 1;
  }
  const partsIn = remembered((node) => gathered(node, names));
  const isSigned = (node) =>
    varies(node, names)
      ? node[0] === "mul" && isSigned(partsIn(node)[0])
      : !(constant(node)[0] > 0);

  function placeOf(node) {
    const [kind, base, exponent] = node;
    if (!varies(node, names)) {
      const [sign, log, error] = constant(node);
      return kept(sign > 0 ? log : NaN, error);
    }
    if (kind === "symbol") return names.indexOf(base);
    if (kind === "log") return step(LOG, placeOf(base));
    if (kind === "pow" && !varies(exponent, names)) {
      const value = constant(exponent);
      return step(RAISE, placeOf(base), 0, fromLogs(value), value[2] + 2 * ROUNDING);
    }
    const parts = kind in OF_TWO ? partsIn(node) : null;
    if (parts && !parts.some(isSigned))
      return parts.map(placeOf).reduce((a, b) => step(OF_TWO[kind], a, b));
    return step(OTHER, 0, 0, 0, 0, compile(node, values, names));
  }

  const last = placeOf(tree);
  return { steps, last, logs: Float64Array.from(logs), errors: Float64Array.from(errors) };
}

/** The formula's log from an array of logs. NaN unless each part is positive and the digits hold. */
function quickly(tree, values, names) {
  const { steps, last, logs, errors } = stepsOf(tree, values, names);
  const count = names.length;
  return (point) => {
    for (let k = 0; k < count; k++) logs[k] = point[k];
    for (let k = 0; k < steps.length; k++) {
      const step = steps[k];
      const kind = step.kind;
      let log = logs[step.a];
      let error = errors[step.a];
      if (kind === MULTIPLY) {
        log += logs[step.b];
        error += errors[step.b];
      } else if (kind === RAISE) {
        log *= step.power;
        error = Math.abs(step.power) * error + Math.abs(log) * step.slack;
      } else if (kind === ADD) {
        const isFirst = log > logs[step.b];
        const gap = -Math.abs(log - logs[step.b]);
        const lesser = isFirst ? errors[step.b] : error;
        // A term such as exp(-n) is negligible whatever its error.
        error = (isFirst ? error : errors[step.b]) + (gap + lesser < -40 ? 0 : lesser);
        error += 2 * ROUNDING;
        log = (isFirst ? log : logs[step.b]) + Math.log1p(Math.exp(gap));
      } else if (kind === LOG) {
        error = error < 0.1 * log ? error / log + ROUNDING : NaN;
        log = Math.log(log);
      } else if (kind === OTHER) {
        const value = step.formula(point.map((each) => [1, each, 0]));
        log = value[0] > 0 ? value[1] : NaN;
        error = value[2];
      } else {
        log = kind === LARGER ? Math.max(log, logs[step.b]) : Math.min(log, logs[step.b]);
        error = Math.max(error, errors[step.b]);
      }
      logs[step.to] = log;
      errors[step.to] = error + ROUNDING * Math.abs(log);
    }
    return Number.isFinite(logs[last]) && !isLost(logs[last], errors[last]) ? logs[last] : NaN;
  };
}

/**
 * The log of a formula, from an array of the logs of positive symbols. NaN where the formula is
 * negative, or its digits can't be had. Each way to find it is slower and surer than the last.
 */
function logAt(tree, values, names) {
  let quick, rough, exact;
  return (logs) => {
    const found = (quick ??= quickly(tree, values, names))(logs);
    if (!Number.isNaN(found)) return found;
    let value = (rough ??= compile(tree, values, names))(logs.map((log) => [1, log, 0]));
    if (value[2] === Infinity || (value[2] > 0 && isLost(value[1], value[2]))) {
      exact ??= precisely(tree, values, names);
      value = (logs.every((log) => Math.abs(log) < 1e200) && exact(...logs)) || UNDEFINED;
    }
    return value[0] >= 0 ? value[1] : NaN;
  };
}

/** As `logAt`, with one argument for each log. */
function logOf(tree, values, names = []) {
  const formula = logAt(tree, values, names);
  return (...logs) => formula(logs);
}

/** What is left of a difference at the size of its rounding is a tie. */
const plainSum = (a, b) => (Math.abs(a + b) < 1e-14 * Math.abs(a) ? 0 : a + b);

/** A formula as a function of an array of ordinary floats, for drawing exponents. */
function floatAt(tree, values, names) {
  const [numbers, steps] = [names.map(() => 0), []];
  function step(kind, a, b = a) {
    steps.push({ kind, a, b, to: numbers.length, operation: Math[kind.replace("ing", "")] });
    return numbers.push(0) - 1;
  }
  function placeOf(node) {
    const [kind, ...parts] = node;
    if (!varies(node, names))
      return numbers.push(exactly(node, values)?.number ?? fromLogs(compile(node, values)([]))) - 1;
    if (kind === "symbol") return names.indexOf(parts[0]);
    if (!parts[1]) return step(kind, placeOf(parts[0]));
    return (kind === "pow" ? parts : gathered(node, names))
      .map(placeOf)
      .reduce((a, b) => step(kind, a, b));
  }
  const last = placeOf(tree);
  const found = Float64Array.from(numbers);
  let inLogs;
  return (point) => {
    for (let k = 0; k < names.length; k++) found[k] = point[k];
    for (let k = 0; k < steps.length; k++) {
      const { kind, a, b, to, operation } = steps[k];
      if (kind === "mul") found[to] = found[a] * found[b];
      else if (kind === "add") found[to] = plainSum(found[a], found[b]);
      else if (kind === "pow" && found[b] === -1) found[to] = 1 / found[a];
      else found[to] = operation(found[a], found[b]);
    }
    if (Number.isFinite(found[last])) return found[last];
    return fromLogs((inLogs ??= compile(tree, values, names))(point.map((x) => toLogs(x))));
  };
}

function floatOf(tree, values, names = []) {
  const formula = floatAt(tree, values, names);
  return (...numbers) => formula(numbers);
}
