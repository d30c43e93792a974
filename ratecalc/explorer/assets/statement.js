// Restates a line of statement.py with the sliders' values put in, as text, LaTeX and MathML.

/** How each notation writes a formula from its parts. */
const NOTATIONS = {
  text: {
    word: (word) => word,
    number: String,
    sign: (sign) => ` ${sign} `,
    between: " ",
    bracket: (inside) => `(${inside})`,
    power: (base, exponent) => `${base}^${/^\w+$/.test(exponent) ? exponent : `(${exponent})`}`,
    over: (top, bottom, isProduct) =>
      `${top.replace(/\^(\w+)$/, "^($1)")}/${isProduct ? `(${bottom})` : bottom}`,
  },
  latex: {
    word: (word) => (["floor", "ceiling"].includes(word) ? `\\mathrm{${word}}` : `\\${word}`),
    number: String,
    sign: (sign) => ` ${sign === "*" ? "\\cdot" : sign} `,
    between: " ",
    bracket: (inside) => `\\left(${inside}\\right)`,
    power: (base, exponent) => `{${base}}^{${exponent}}`,
    over: (top, bottom) => `\\frac{${top}}{${bottom}}`,
  },
  mathml: {
    word: (word) => `<mi>${word === "pi" ? "π" : word}</mi>`,
    number: (number) => `<mn>${signed(number)}</mn>`,
    sign: (sign) => `<mo>${sign === "*" ? "·" : signed(sign)}</mo>`,
    between: THIN,
    bracket: (inside) => `<mrow><mo>(</mo>${inside}<mo>)</mo></mrow>`,
    power: (base, exponent) => `<msup><mrow>${base}</mrow><mrow>${exponent}</mrow></msup>`,
    over: (top, bottom) => `<mfrac><mrow>${top}</mrow><mrow>${bottom}</mrow></mfrac>`,
  },
};

/** The tree with the values put in. Rational parts become Fractions, first in a sum or product. */
function substituted(tree, values) {
  const exact = exactly(tree, values);
  if (exact || tree[0] === "symbol") return exact ?? tree;
  const [kind, parts] = [tree[0], tree.slice(1).map((part) => substituted(part, values))];
  if (kind === "pow" && String(parts[1]) === "1") return parts[0];
  if (kind === "pow" && String(parts[1]) === "0") return new Fraction(1n);
  if (kind === "log" && parts[0].top > 0n && parts[0].top < parts[0].bottom)
    return ["mul", new Fraction(-1n), ["log", parts[0].inverse]];
  if (kind === "pow" && parts[0][0] === "mul" && String(parts[1]) === "-1") {
    const inverses = parts[0].slice(1).map((part) => part.inverse ?? ["pow", part, parts[1]]);
    return ["mul", ...inverses];
  }
  if (kind !== "add" && kind !== "mul") return [kind, ...parts];
  const all = parts.flatMap((part) => (part[0] === kind ? part.slice(1) : [part]));
  const neutral = new Fraction(kind === "add" ? 0n : 1n);
  const number = EXACT[kind](neutral, ...all.filter((part) => part instanceof Fraction));
  const rest = all.filter((part) => !(part instanceof Fraction));
  if (!rest.length || (kind === "mul" && !number.sign)) return number;
  const kept = number.compare(neutral) ? [number, ...rest] : rest;
  return kept.length > 1 ? [kind, ...kept] : kept[0];
}

/** A `substituted` tree in one notation. `symbols` holds each that is left, in every notation. */
function writtenIn(key, tree, symbols) {
  const { word, number, sign, between, bracket, power, over } = NOTATIONS[key];
  const isNumber = (node) => node instanceof Fraction;
  const isAtom = (node) =>
    isNumber(node) ? node.isWhole && node.sign >= 0 : ["symbol", "pi"].includes(node[0]);
  const enclosed = (node, isBare) => (isBare ? written(node) : bracket(written(node)));

  const isLog = ([kind, base]) => kind === "log" || (kind === "pow" && base[0] === "log");
  const opensWithDigit = (node) => node[0] === "pow" && isNumber(node[1]);
  const joint = (node) => (opensWithDigit(node) ? sign("*") : between);
  const product = (nodes) => nodes.map((node, k) => (k ? joint(node) : "") + single(node)).join("");

  /** Whether a term is negative, and its size as a quotient. */
  function term(node) {
    const factors = node[0] === "mul" ? node.slice(1) : [node];
    const coefficient = isNumber(factors[0]) ? factors.shift() : new Fraction(1n);
    const [above, below] = [coefficient.top, coefficient.bottom].map((whole) =>
      magnitude(whole) === 1n ? [] : [new Fraction(magnitude(whole))],
    );
    // A log has no brackets, so a factor after it would be read as part of its argument.
    for (const factor of factors.sort((a, b) => isLog(a) - isLog(b))) {
      const [kind, base, exponent] = factor;
      if (kind !== "pow" || !isNumber(exponent) || exponent.sign > 0) above.push(factor);
      else below.push(String(exponent) === "-1" ? base : ["pow", base, exponent.negative]);
    }
    const [top, bottom] = [above, below].map((parts) =>
      below.length && parts.length === 1 && key !== "text" ? written(parts[0]) : product(parts),
    );
    const size = below.length ? over(top || number(1), bottom, below.length > 1) : top || number(1);
    return [coefficient.sign < 0, size];
  }

  function single(node) {
    if (isNumber(node)) return number(node);
    const [kind, ...parts] = node;
    if (kind === "symbol") return symbols[parts[0]][key];
    if (kind === "pi") return word(kind);
    if (kind === "add" || kind === "mul") return bracket(written(node));
    if (kind === "log" && isAtom(parts[0]) && key !== "text")
      return word(kind) + between + written(parts[0]);
    if (kind !== "pow") return word(kind) + bracket(parts.map(written).join(sign(",").trimStart()));
    const [base, exponent] = parts;
    return power(
      enclosed(base, isAtom(base)),
      isNumber(exponent) ? number(exponent) : written(exponent),
    );
  }

  function written(node) {
    const terms = (node[0] === "add" ? node.slice(1) : [node]).map(term);
    const before = (isMinus, k) =>
      k ? sign(isMinus ? "-" : "+") : isMinus ? sign("-").trim() : "";
    return terms.map(([isMinus, size], k) => before(isMinus, k) + size).join("");
  }

  return written(tree);
}

const inEachNotation = (write) =>
  Object.fromEntries(Object.keys(NOTATIONS).map((key) => [key, write(key)]));

/** A line of statement.py at these values: each part is {words}, or a formula in each notation. */
function restated(parts, model, values) {
  const parameters = new Map([...values].filter(([name]) => name !== model.large?.name));
  const symbols = Object.fromEntries(
    [model.large ?? [], model.variables].flat().map((x) => [x.name, x]),
  );
  function side(given) {
    if (given.exponents) return typeset(given.exponents, values, model.large);
    if (!given.tree) return given;
    const tree = substituted(given.tree, parameters);
    return inEachNotation((key) => writtenIn(key, tree, symbols));
  }
  return parts.map((part) => {
    const sides = part.sides?.map(side);
    return sides ? inEachNotation((key) => sides.map((each) => each[key]).join("")) : part;
  });
}

const lineInLatex = (parts) =>
  parts.map(({ words, latex }) => latex ?? `\\text{${words}}`).join("");
