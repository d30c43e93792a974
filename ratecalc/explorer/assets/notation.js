// Numbers and growth orders as text, LaTeX and MathML.

const THIN = '<mspace width="0.17em"></mspace>';
const superscript = (whole) => [...String(whole)].map((c) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[c] ?? "⁻").join("");
const rounded = (number, digits = 4) => String(Number(number.toPrecision(digits)));
const signed = (number) => String(number).replace("-", "−");

/** What stands for a number whose digits the page can't be sure of. */
const UNSURE = "not determined";

/** A positive number of any size, from its log. */
function decimal(log, digits = 4) {
  if (!Number.isFinite(log)) return log < 0 ? "0, or too small" : log > 0 ? "too large" : UNSURE;
  const decades = log / Math.LN10;
  if (Math.abs(decades) > 1e6)
    return `10^(${log < 0 ? "-" : ""}${decimal(Math.log(Math.abs(decades)), digits)})`;
  if (decades >= -3 && decades < digits) return rounded(Math.exp(log), digits);
  const [mantissa, carry] = (10 ** (decades - Math.floor(decades)))
    .toExponential(digits - 1)
    .split("e");
  return `${Number(mantissa)}e${Math.floor(decades) + Number(carry)}`;
}

function roundedUp(log, digits = 4) {
  const unit = (Math.floor(log / Math.LN10) + 1 - digits) * Math.LN10;
  return decimal(Math.log(Math.ceil(Math.exp(log - unit))) + unit, digits);
}

const atMost = (log) => (Math.abs(log) < 1e6 ? `at most ${roundedUp(log)}` : UNSURE);

// A line is text, a formula in each notation, or a list of lines.

/** A line as a flat list, in which each part is {words} or a formula. */
const partsOf = (line) =>
  [line]
    .flat(Infinity)
    .filter((part) => part !== "")
    .map((part) => (typeof part === "string" ? { words: part } : part));
const plainOf = (parts) => parts.map(({ words, text }) => words ?? text).join("");

/** a, b and c. */
const listed = (lines, last = " and ") =>
  lines.map((line, k) => [k ? (k + 1 < lines.length ? ", " : last) : "", line]);

/** Past this, a whole number is rounded like any other. */
const LOG_LARGEST_COUNT = Math.log(1e6);

/** A whole number from its log: in full if it is known in full. */
const count = (log) => (log < LOG_LARGEST_COUNT ? String(Math.round(Math.exp(log))) : decimal(log));

/** An order's exponents at these values: fractions, or decimals where they are irrational. */
function exponentsOf(order, values) {
  function irrational(tree) {
    const [sign, log] = precisely(tree, values)() ?? ZERO;
    return sign ? `${sign < 0 ? "-" : ""}${decimal(log, 6)}` : "0";
  }
  return order.map((tree) => String(exactly(tree, values) ?? irrational(tree)));
}

/** n^a log^b n (log log n)^c, where `large` holds n in each notation. */
function typeset(order, values, large) {
  const [power, log, loglog] = exponentsOf(order, values);
  function written(n, operator, raise, bracket) {
    const raised = (base, exponent) => (exponent === "1" ? base : raise(base, exponent));
    const twice = operator.log + operator.between + operator.log + operator.gap + n;
    return [
      power !== "0" && raised(n, power),
      log !== "0" && raised(operator.log, log) + operator.gap + n,
      loglog !== "0" && (loglog === "1" ? twice : raise(bracket(twice), loglog)),
    ]
      .filter(Boolean)
      .join(operator.between);
  }
  const text = written(
    large.text,
    { log: "log", gap: " ", between: " " },
    (base, exponent) => (/^\d+$/.test(exponent) ? `${base}^${exponent}` : `${base}^(${exponent})`),
    (inside) => `(${inside})`,
  );
  const latex = written(
    large.latex,
    { log: "\\log", gap: " ", between: "" },
    (base, exponent) => `${base}^{${exponent}}`,
    (inside) => `(${inside})`,
  );
  const mathml = written(
    large.mathml,
    { log: "<mi>log</mi>", gap: THIN, between: THIN },
    (base, exponent) => `<msup>${base}<mn>${signed(exponent)}</mn></msup>`,
    (inside) => `<mrow><mo>(</mo>${inside}<mo>)</mo></mrow>`,
  );
  return { text: text || "1", latex: latex || "1", mathml: mathml || "<mn>1</mn>" };
}
