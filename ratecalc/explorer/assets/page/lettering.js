// A line of words and formulas as HTML, and as SVG text that a program with no MathML can show.

const FONT = 'Helvetica, Arial, "Liberation Sans", "DejaVu Sans", sans-serif';
const COMBINING = {
  ...{ ˆ: "\u0302", "˜": "\u0303", "¯": "\u0304", "―": "\u0305", "˘": "\u0306" },
  ...{ "˙": "\u0307", "¨": "\u0308", ˇ: "\u030c", "→": "\u20d7" },
};
const SPACED_SIGN = /^[-−+=<>≤≥≠≲≳≍∼·⋅]$/;
const RAISED_DIGITS = /([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)/;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function svg(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const name in attributes) made.setAttribute(name, attributes[name]);
  made.append(...children);
  return made;
}

/** Makes a node's children like these, by as few changes as it takes. New nodes are slow to lay out. */
function patch(node, children) {
  while (node.childNodes.length > children.length) node.lastChild.remove();
  children.forEach((given, k) => {
    const [old, made] = [node.childNodes[k], typeof given === "string" ? new Text(given) : given];
    if (!old) return node.append(made);
    const isAlike =
      old.nodeName === made.nodeName && old.attributes?.length === made.attributes?.length;
    if (!isAlike || made.localName === "foreignObject") return old.replaceWith(made);
    if (old.isEqualNode(made) && !made.querySelector?.("canvas")) return;
    if (!made.attributes) return (old.data = made.data);
    for (const name of made.getAttributeNames()) {
      if (!old.hasAttribute(name)) return old.replaceWith(made);
      if (old.getAttribute(name) !== made.getAttribute(name))
        old.setAttribute(name, made.getAttribute(name));
    }
    patch(old, [...made.childNodes]);
  });
}

// Made of digits and of the markup for symbols, which Python has escaped.
const mathElement = remembered((mathml) => {
  const holder = Object.assign(element("span"), { innerHTML: `<math>${mathml}</math>` });
  return holder.firstChild;
});

const inHtml = (parts) =>
  parts.map(({ words, mathml }) => words ?? mathElement(mathml).cloneNode(true));

/** A run is {text, size, rise, isItalic, isBold}, with its size and rise as shares of the type's. */
const UPRIGHT = { size: 1, rise: 0 };

/** MathML on one line: a fraction gets a slash, a root its sign, and each the brackets it needs. */
function runsIn(node, style) {
  const run = (text, more) => [{ ...style, text, ...more }];
  const inner = (child) => runsIn(child, style);
  const script = (child, way) =>
    runsIn(child, { size: Math.max(0.72 * style.size, 0.55), rise: style.rise + way * style.size });
  const bracketed = (runs, isNeeded) => (isNeeded ? [...run("("), ...runs, ...run(")")] : runs);
  const factors = (part) =>
    part.localName === "mrow" && part.children.length === 1
      ? factors(part.children[0])
      : part.localName === "mrow"
        ? [...part.children]
        : [part];
  const isOpen = (part) =>
    factors(part).some((x) => x.localName === "mfrac" || /^([-−+]$|log)/.test(x.textContent));
  const [first, second, third] = node.children;
  const [text, variant] = [node.textContent, node.getAttribute("mathvariant") ?? ""];
  switch (node.localName) {
    case "mi": {
      const isItalic = variant ? variant.includes("italic") : /^[A-Za-zα-ωϑϕϰϱϵ]$/.test(text);
      return run(text, { isItalic, isBold: variant.includes("bold") });
    }
    case "mo": {
      const isSpaced = style.size === 1 && node.previousElementSibling && SPACED_SIGN.test(text);
      return run(isSpaced ? `\u00a0${text}\u00a0` : text === "," && style.size === 1 ? ", " : text);
    }
    case "mspace":
      return run("\u2009");
    case "msub":
    case "munder":
      return [...inner(first), ...script(second, -0.22)];
    case "msup":
      return [...inner(first), ...script(second, 0.38)];
    case "msubsup":
    case "munderover":
      return [...inner(first), ...script(second, -0.22), ...script(third, 0.38)];
    case "mover": {
      const [base, mark] = [inner(first), COMBINING[second.textContent]];
      if (!mark || !base.length) return [...base, ...script(second, 0.38)];
      return base.with(0, { ...base[0], text: base[0].text + mark });
    }
    case "mfrac": {
      const isBinomial = node.hasAttribute("linethickness");
      const top = bracketed(inner(first), isOpen(first));
      const bottom = bracketed(inner(second), factors(second).length > 1 || isOpen(second));
      const isFollowed = (node.nextElementSibling?.localName ?? "mo") !== "mo";
      return bracketed([...top, ...run(isBinomial ? " choose " : "/"), ...bottom], isFollowed);
    }
    case "mroot":
      return [...script(second, 0.38), ...run("√"), ...bracketed(inner(first), true)];
    case "msqrt": {
      const isBare = [...text].length === 1 && !node.nextElementSibling;
      return [...run("√"), ...bracketed([...node.children].flatMap(inner), !isBare)];
    }
    default:
      return first ? [...node.children].flatMap(inner) : run(text);
  }
}

const runsOfFormula = remembered((mathml) => runsIn(mathElement(mathml), UPRIGHT));

/** Few fonts have all the raised digits, so ordinary ones are raised instead. */
const runsOfWords = (words) =>
  words
    .split(RAISED_DIGITS)
    .map((text, k) =>
      k % 2 ? { text: text.normalize("NFKC"), size: 0.72, rise: 0.38 } : { ...UPRIGHT, text },
    );

const runsOf = (line) =>
  partsOf(line)
    .flatMap(({ words, mathml }) => (mathml ? runsOfFormula(mathml) : runsOfWords(words)))
    .filter(({ text }) => text);

/** For a menu, which can hold no markup. */
function inCharacters(line) {
  const mark = ({ rise }, k, runs) =>
    rise && rise !== runs[k - 1]?.rise ? (rise < 0 ? "_" : "^") : "";
  return runsOf(line)
    .map((run, k, runs) => mark(run, k, runs) + run.text)
    .join("");
}

const ruler = Object.assign(element("canvas").getContext("2d"), { font: `100px ${FONT}` });
const emsOf = remembered((text) => ruler.measureText(text).width / 100);
const widthOf = (runs, size) =>
  size * runs.reduce((sum, run) => sum + run.size * emsOf(run.text), 0);

/** Text whose letters are centred on the height y. */
function lettered(runs, x, y, size, attributes = {}, turn = 0) {
  const spans = runs.map(({ text, size: share, rise, isItalic, isBold }, k) => {
    const drop = (runs[k - 1]?.rise ?? 0) - rise;
    const style = {
      ...(drop && { dy: (drop * size).toFixed(2) }),
      ...(share < 1 && { "font-size": (share * size).toFixed(2) }),
      ...(isItalic && { "font-style": "italic" }),
      ...(isBold && { "font-weight": "bold" }),
    };
    return Object.keys(style).length ? svg("tspan", style, text) : text;
  });
  const transform = `translate(${x.toFixed(2)} ${y.toFixed(2)})${turn ? ` rotate(${turn})` : ""}`;
  const place = { transform, y: (0.35 * size).toFixed(2), "font-size": size };
  return svg("text", { ...place, ...attributes }, ...spans);
}
