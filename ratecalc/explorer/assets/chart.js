// A chart as plain data, which plot.js draws in the page and figures.py draws for a paper.
// A log axis holds powers of ten, so that neither of them meets a number that overflows.
// Each label, name and caption is given in plain text, and under `typeset` as the parts of a line.
// The colours, such as BLUE, are constants that scripts.py puts before these scripts.

/** Round values from low to high, at most about six. */
function ticksBetween(low, high, smallestStep = 0) {
  const least = Math.max((high - low) / 6, smallestStep);
  const unit = 10 ** Math.floor(Math.log10(least));
  const step = unit * [1, 2, 5, 10].find((factor) => unit * factor >= least);
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, index) => Number(((first + index) * step).toPrecision(12)));
}

function linearAxis(label, low, high) {
  const ticks = ticksBetween(low, high);
  const written = (tick) =>
    signed(Math.abs(tick) < 1e6 ? tick : tick.toExponential()).replace("+", "");
  return { ...named("label", label), range: [low, high], ticks, labels: ticks.map(written) };
}

function named(key, line) {
  const typeset = partsOf(line);
  return { [key]: plainOf(typeset), typeset };
}

/** From the natural logs of its ends. */
function logAxis(label, lowLog, highLog) {
  const [low, high] = [lowLog / Math.LN10, highLog / Math.LN10];
  const axis = { ...named("label", label), range: [low, high], isLog: true };
  if (high - low >= 2) {
    const ticks = ticksBetween(low, high, 1);
    return { ...axis, ticks, labels: ticks.map((power) => `10${superscript(power)}`) };
  }
  let marked = [0, 1, 2]
    .flatMap((decade) => [1, 2, 5].map((factor) => [factor, Math.floor(low) + decade]))
    .map(([factor, power]) => ({ factor, power, tick: power + Math.log10(factor) }))
    .filter(({ tick }) => low <= tick && tick <= high);
  if (marked.length < 2) {
    const [power, ends] = [
      Math.floor(low),
      [low, high].map((end) => 10 ** (end - Math.floor(low))),
    ];
    const few = ticksBetween(...ends, (ends[1] - ends[0]) / 4);
    marked = (few[1] ? few : ticksBetween(...ends)).map((factor) => {
      return { factor, power, tick: power + Math.log10(factor) };
    });
  }
  const isShort = low > -3.3 && high < 4;
  const written = ({ factor, power, tick }) =>
    isShort ? rounded(10 ** tick, 12) : `${factor > 1 ? `${factor}×` : ""}10${superscript(power)}`;
  return { ...axis, ticks: marked.map(({ tick }) => tick), labels: marked.map(written) };
}

/** The range of the finite numbers, widened by a share of it and by at least `margin`. */
function extent(numbers, margin, share = 0.05) {
  const finite = numbers.filter((x) => Math.abs(x) < 1e12);
  const [low, high] = finite.length ? [Math.min(...finite), Math.max(...finite)] : [0, 0];
  const room = Math.max(margin, share * (high - low));
  return [low - room, high + room];
}

/** Where a value lies on a linear axis, from 0 to 1. */
const shareOf = (value, { range }) => (value - range[0]) / (range[1] - range[0]);

/** The points that are at least `margin` of each axis away from its ends. */
const within = (points, x, y, margin = 0) =>
  points.filter(
    (point) =>
      Math.abs(shareOf(point[0], x) - 0.5) <= 0.5 - margin &&
      Math.abs(shareOf(point[1], y) - 0.5) <= 0.5 - margin,
  );

const centreOf = (points) =>
  [0, 1].map((k) => points.reduce((sum, point) => sum + point[k], 0) / points.length);

/** A label at the most central of the points, clear of those `taken` if it can be. */
function labelAmong(points, text, x, y, taken) {
  const centre = centreOf(points);
  const apart = (a, b) =>
    Math.sqrt(
      (shareOf(a[0], x) - shareOf(b[0], x)) ** 2 + (shareOf(a[1], y) - shareOf(b[1], y)) ** 2,
    );
  const crowding = (point) =>
    taken.reduce((sum, other) => sum + Math.max(0, 0.14 - apart(point, other)), 0);
  return {
    at: leastOf(points, (point) => apart(point, centre) + 10 * crowding(point)),
    text,
    isBoxed: true,
  };
}

/** Points are [x, y], in natural logs on a log axis. A null or a NaN breaks the line. */
const line = (name, points, colour, dash = "solid", width = 2) => ({
  name,
  points,
  colour,
  dash,
  width,
});
const marks = (name, points, colour, marker, size = 10) => ({ name, points, colour, marker, size });
const area = (name, points, colour, opacity) => ({ name, points, colour, opacity });
const graph = (xs, f) => xs.map((x) => [x, f(x)]);

function joined(segments) {
  const points = [];
  for (const segment of segments) if (segment.length) points.push(...segment, null);
  return points;
}

/** The upright line at the slider's present value. */
function presentLine(name, x, low, high) {
  const ends = [low, high].map((y) => [x, y]);
  return line(["present ", name], ends, BLACK, "solid", 0.75);
}

/** `caption` says in words what the chart shows. `extras` may hold `heat`, `texts` and `hasGrid`. */
function chart(x, y, series, caption, extras = {}) {
  function placed(axis, value) {
    if (Number.isNaN(value ?? NaN)) return null;
    const { range, isLog } = axis;
    const far = 100 * (range[1] - range[0]);
    return Math.min(Math.max(isLog ? value / Math.LN10 : value, range[0] - far), range[1] + far);
  }
  const drawn = series
    .filter(({ points }) => points.length)
    .map(({ points, name, ...style }) => ({
      ...style,
      ...named("name", name),
      x: points.map((point) => placed(x, point?.[0])),
      y: points.map((point) => placed(y, point?.[1])),
    }));
  return { x, y, series: drawn, ...named("caption", caption), texts: [], hasGrid: true, ...extras };
}

const hiddenAxis = (low, high) => ({
  ...named("label", ""),
  range: [low, high],
  ticks: [],
  labels: [],
});
const emptyChart = (caption) => ({ ...named("caption", caption), isEmpty: true });

// A function of two parameters as a shaded map, with its level lines.

const LEVEL_CELLS = 32;
// Light throughout, so that black lines show, and ordered by lightness alone.
const SHADES = ["#3F8FC5", "#A9D2E8", "#FFFBE6"];

let lastLevels = {};

/** The values of `f` on a grid, and its level lines. `key` holds all that `f` depends on. */
function levelsOf(x, y, f, key, stressed) {
  const whole = JSON.stringify([x.range, y.range, key]);
  if (lastLevels.key === whole) return lastLevels;
  // The ends of an axis may be just outside the range of a parameter.
  const inside = ({ range: [low, high] }) => spaced(low + (high - low) / 1e6, high, LEVEL_CELLS);
  const [xs, ys] = [inside(x), inside(y)];
  const z = ys.map((up) => xs.map((along) => f(along, up)));
  const range = extent(z.flat(), 0.01, 0);
  function segmentsAt(level) {
    const signs = z.map((row) =>
      row.map((value) => (value === level ? 1 : Math.sign(value - level))),
    );
    const above = (along, up) => f(along, up) - level;
    return zeroSegments(above, xs, ys, signs).map((ends) => ends.map(([near]) => near));
  }
  const levels = ticksBetween(...range).filter((tick) => tick !== stressed?.value);
  const lines = levels.map((level) => [level, segmentsAt(level)]);
  const stressedLine = stressed && segmentsAt(stressed.value);
  return (lastLevels = { key: whole, xs, ys, z, range, lines, stressedLine });
}

/** `f` is NaN where it has no value. The level `stressed`, {name, value}, is drawn in black. */
function levelChart(x, y, { f, key }, label, series, caption, stressed = null) {
  const {
    key: whole,
    xs,
    ys,
    z,
    range,
    lines: levels,
    stressedLine,
  } = levelsOf(x, y, f, key, stressed);
  const [taken, texts, segments] = [series.flatMap(({ points }) => points), [], []];
  for (const [level, found] of levels) {
    const points = within(found.flat(), x, y, 0.07);
    segments.push(...found);
    if (points.length)
      texts.push(labelAmong(points, signed(level), x, y, [...taken, ...texts.map(({ at }) => at)]));
  }
  const lines = [line("", joined(segments), GREY, "solid", 1)];
  if (stressed) lines.push(line(stressed.name, joined(stressedLine), BLACK));
  const heat = { key: whole, x: xs, y: ys, z, range, ...named("label", label), shades: SHADES };
  return chart(x, y, [...lines, ...series], caption, { heat, texts, hasGrid: false });
}
