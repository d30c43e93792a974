// Evaluates the trees of trees.py: exactly where they are rational, and otherwise in logs.
// A number in logs is [sign, log of the absolute value, a bound on the error of that log], so
// n = 1e300 and exp(-n) both fit. Where the error is too large, precise.js takes over.

const EXACT = {
  add: (...terms) => terms.reduce((a, b) => a.plus(b)),
  mul: (...factors) => factors.reduce((a, b) => a.times(b)),
  pow: (base, exponent) => (base.top === base.bottom ? base : base.power(exponent)),
  log: (part) => (part.top === part.bottom ? new Fraction(0n) : null),
  max: (...parts) => parts.reduce((a, b) => (a.compare(b) < 0 ? b : a)),
  min: (...parts) => parts.reduce((a, b) => (a.compare(b) > 0 ? b : a)),
  floor: (part) => part.floor,
  ceiling: (part) => part.negative.floor.negative,
};

/** A Fraction, or null if the value may be irrational or a symbol has none in `values`. */
function exactly([kind, ...parts], values) {
  if (kind === "number") return new Fraction(BigInt(parts[0]), BigInt(parts[1]));
  if (kind === "symbol") return values.get(parts[0]) ?? null;
  const found = parts.map((part) => exactly(part, values));
  return kind in EXACT && found.every(Boolean) ? EXACT[kind](...found) : null;
}

const ROUNDING = Number.EPSILON;
const ZERO = [0, -Infinity, 0];
const UNDEFINED = [NaN, NaN, 0];
/** What is left of a difference at the size of its error has no sign to trust. */
const CANCELLED = [0, -Infinity, Infinity];

/** A value, with the rounding of its log added to the error. One that has overflowed stays so. */
const withError = (sign, log, error) => [
  sign,
  log,
  Number.isFinite(log) ? error + ROUNDING * Math.abs(log) + Number.MIN_VALUE : 0,
];
const toLogs = (number, error = ROUNDING) =>
  withError(Math.sign(number), Math.log(Math.abs(number)), error);
const fromLogs = (value) => value[0] * Math.exp(value[1]);
const isBelow = (a, b) => (a[0] === b[0] ? a[0] * (a[1] - b[1]) < 0 : a[0] < b[0]);
const isDefined = (a, b) => !Number.isNaN(a[1]) && !Number.isNaN(b[1]);

/** exp(log 3) is a little over 3, which must not make a whole exponent look fractional. */
function snapped(number) {
  const whole = Math.round(number);
  return Math.abs(number - whole) < 1e-14 * Math.abs(number) ? whole : number;
}

/** Rounding changes little of a large number, and a tiny one must not underflow to 0 first. */
const rounding = (round) => (a) => {
  if (a[1] > 25) return withError(a[0], a[1], a[2] + Math.exp(-a[1]));
  const number = fromLogs([a[0], Math.max(a[1], -36)]);
  const [low, high] = [-2, 2].map((way) => round(number * (1 + way * (a[2] + ROUNDING))));
  return low === high || a[1] < -1 ? toLogs(round(number)) : CANCELLED;
};

const IN_LOGS = {
  add(a, b) {
    if (a[1] < b[1]) return IN_LOGS.add(b, a);
    if (b[1] === -Infinity) return a;
    const gap = b[1] - a[1];
    const share = a[0] * b[0] * Math.exp(gap);
    // expm1 and log1p keep the digits of 1 - exp(-x) and of 1 - x.
    const rest = share < -0.5 ? Math.abs(Math.expm1(gap)) : 1 + share;
    const change = share < -0.5 ? Math.log(rest) : Math.log1p(share);
    const error = (a[2] + Math.exp(gap + b[2]) * (b[2] - ROUNDING * gap)) / rest;
    if (share < 0 && !(error < 0.1)) return CANCELLED;
    return withError(a[0], a[1] + change, error + ROUNDING * Math.abs(change));
  },
  mul: (a, b) => withError(a[0] * b[0], a[1] + b[1], a[2] + b[2]),
  pow(base, exponent) {
    if (exponent[0] === 0) return [1, 0, 0];
    if (base[0] === 0) return exponent[0] > 0 ? ZERO : UNDEFINED;
    const power = fromLogs(exponent);
    const sign = base[0] > 0 ? 1 : base[0] ** snapped(power);
    if (Number.isNaN(sign)) return UNDEFINED;
    // A power that overflows can still have a finite product with a tiny log.
    const scaled = (x) =>
      Number.isFinite(power)
        ? power * x
        : fromLogs([exponent[0] * Math.sign(x), exponent[1] + Math.log(Math.abs(x))]);
    const error = base[2] + Math.abs(base[1]) * (exponent[2] + ROUNDING);
    return withError(sign, scaled(base[1]), Math.abs(scaled(error)));
  },
  exp: (a) => withError(1, fromLogs(a), Math.exp(a[1] + a[2]) * (a[2] + ROUNDING)),
  log(a) {
    if (!(a[0] > 0)) return UNDEFINED;
    const error = a[2] / Math.abs(a[1]);
    return error < 0.1 ? toLogs(a[1], error + ROUNDING) : CANCELLED;
  },
  max: (a, b) => (!isDefined(a, b) ? UNDEFINED : isBelow(a, b) ? b : a),
  min: (a, b) => (!isDefined(a, b) ? UNDEFINED : isBelow(a, b) ? a : b),
  floor: rounding(Math.floor),
  ceiling: rounding(Math.ceil),
  pi: () => toLogs(Math.PI),
};

const IN_FLOATS = {
  fraction: ({ sign, log, top, bottom }) => withError(sign, log, top === bottom ? 0 : 4 * ROUNDING),
  apply(kind) {
    const operation = IN_LOGS[kind];
    return (a, b) => {
      const value = operation(a, b);
      return a?.[2] === Infinity || b?.[2] === Infinity ? [value[0], value[1], Infinity] : value;
    };
  },
};

const symbolsOfTrees = new WeakMap();

function symbolsIn(tree) {
  if (tree[0] === "symbol" || tree[0] === "number") return tree[0] === "symbol" ? [tree[1]] : [];
  if (!symbolsOfTrees.has(tree)) symbolsOfTrees.set(tree, tree.slice(1).flatMap(symbolsIn));
  return symbolsOfTrees.get(tree);
}

const varies = (tree, names) => symbolsIn(tree).some((name) => names.includes(name));

/** The values that the trees read, apart from those of `names`. */
const valuesRead = (trees, values, names) =>
  trees.flatMap(symbolsIn).map((name) => (names.includes(name) ? name : String(values.get(name))));

/**
 * A tree as a function of an array that holds the symbols `names`. The rest come from `values`.
 * The `arithmetic` makes its values from fractions, and applies each kind of operation to them.
 */
function assembled(tree, values, names, arithmetic) {
  function folded(node) {
    if (varies(node, names)) return built(node);
    const exact = exactly(node, values);
    const value = exact ? arithmetic.fraction(exact) : built(node)([]);
    return () => value;
  }

  function built([kind, ...parts]) {
    if (kind === "symbol") {
      const index = names.indexOf(parts[0]);
      return (point) => point[index];
    }
    const [operation, operands] = [arithmetic.apply(kind), parts.map(folded)];
    if (operands.length < 2) return (point) => operation(operands[0]?.(point));
    return operands.reduce((a, b) => (point) => operation(a(point), b(point)));
  }

  return folded(tree);
}

const compile = (tree, values, names = []) => assembled(tree, values, names, IN_FLOATS);

/** Whether a condition holds, given the sign of each formula that it compares with 0. */
function holdsWith([kind, ...parts], signOf) {
  if (kind === "sign") return parts[1].includes(signOf(parts[0]));
  const partHolds = (part) => holdsWith(part, signOf);
  return kind === "and" ? parts.every(partHolds) : parts.some(partHolds);
}

/** An irrational difference that is 0 to every precision is a tie. */
function holds(condition, values) {
  return holdsWith(
    condition,
    (tree) => exactly(tree, values)?.sign ?? (precisely(tree, values)() ?? ZERO)[0],
  );
}

/** The formulas whose signs decide a condition. */
function comparedIn([kind, ...parts]) {
  return kind === "sign" ? [parts[0]] : parts.flatMap(comparedIn);
}
