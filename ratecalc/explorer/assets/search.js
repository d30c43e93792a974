// Numerical searches. Their arguments and values are logs, where a sum of powers is well scaled.

function spaced(low, high, count) {
  const points = [];
  for (let k = 0; k < count; k++) points.push(low + ((high - low) * k) / (count - 1));
  return points;
}
const geometric = (low, high, count) => spaced(Math.log(low), Math.log(high), count).map(Math.exp);

/** Forgets all at once when it is full, since a drag makes new keys without end. */
function remembered(make) {
  const known = new Map();
  return (key) => {
    if (known.size > 2000) known.clear();
    if (!known.has(key)) known.set(key, make(key));
    return known.get(key);
  };
}

/** The first of the items with the least score. NaN counts as worst. */
function leastOf(items, score) {
  let [best, least] = [items[0], Infinity];
  for (const item of items) {
    const value = score(item);
    if (value < least) [best, least] = [item, value];
  }
  return best;
}

/** Brent's search: the bottom of a parabola through the three best points, or a golden section. */
function lowestBetween(f, low, high, tolerance) {
  const share = (3 - Math.sqrt(5)) / 2;
  let x = low + share * (high - low);
  let atX = f(x);
  let [w, v, atW, atV, step, before] = [x, x, atX, atX, 0, 0];
  while (Math.max(x - low, high - x) > tolerance) {
    const r = (x - w) * (atX - atV);
    const q = (x - v) * (atX - atW);
    const toBottom = ((x - v) * q - (x - w) * r) / (2 * (r - q));
    const toFar = x - low > high - x ? low - x : high - x;
    const isUsable =
      Math.abs(toBottom) < Math.abs(before) / 2 && low < x + toBottom && x + toBottom < high;
    before = isUsable ? step : toFar;
    step = isUsable ? toBottom : share * toFar;
    if (Math.abs(step) < tolerance / 2) step = (Math.sign(toFar) * tolerance) / 2;
    const trial = x + step;
    const value = f(trial);
    const outer = value < atX ? x : trial;
    if (value < atX) ((v = w), (atV = atW), (w = x), (atW = atX), (x = trial), (atX = value));
    else if (value <= atW || w === x) ((v = w), (atV = atW), (w = trial), (atW = value));
    else if (value <= atV || v === x || v === w) ((v = trial), (atV = value));
    if (outer < x) low = outer;
    else high = outer;
  }
  return x;
}

/** The bottom of every dip that the grid shows. */
function dipsOn(f, grid, tolerance) {
  const [values, dips] = [grid.map((x) => f(x)), []];
  for (let i = 0; i < grid.length; i++) {
    const [before, after] = [Math.max(i - 1, 0), Math.min(i + 1, grid.length - 1)];
    if ((i && values[before] <= values[i]) || values[after] < values[i]) continue;
    // At an end of the grid the bottom is mostly that end, which a search is slow to close in on.
    const isAtEnd = !i && f(grid[0] + tolerance) > values[0];
    dips.push(isAtEnd ? grid[0] : lowestBetween(f, grid[before], grid[after], tolerance));
  }
  return dips;
}

/** Where f changes sign between two points: the Illinois form of false position. */
function rootBetween(f, a, b, tolerance = 1e-9) {
  let [atA, atB] = [f(a), f(b)];
  for (let step = 0; step < 100 && atB !== 0 && Math.abs(b - a) > tolerance; step++) {
    const next = b - (atB * (b - a)) / (atB - atA);
    const value = f(next);
    [a, atA] = value * atB < 0 ? [b, atB] : [a, atA / 2];
    [b, atB] = [next, value];
  }
  return b;
}

/** Whether f changes sign, by more than its rounding, within a relative 1e-5 of exp(x). */
function isRootAt(f, x, noise) {
  const [before, after] = [f(x - 1e-5), f(x + 1e-5)];
  return before * after < 0 && Math.min(Math.abs(before), Math.abs(after)) > noise;
}

/** Nelder and Mead's simplex search. Most of a redraw is spent here, so it makes few arrays. */
function simplexSearch(f, start, size) {
  const last = start.length;
  const vertex = (point) => ({ point, value: f(point) });
  function along(from, to, share) {
    const point = from.slice();
    for (let i = 0; i < last; i++) point[i] += share * (to[i] - from[i]);
    return vertex(point);
  }
  const corners = start.map((x, axis) => start.with(axis, x + size));
  const [simplex, centre] = [[start, ...corners].map(vertex), start.slice()];
  for (let step = 0; ; step++) {
    for (let k = 1; k <= last; k++) {
      const moved = simplex[k];
      let j = k;
      for (; j && moved.value < simplex[j - 1].value; j--) simplex[j] = simplex[j - 1];
      simplex[j] = moved;
    }
    const best = simplex[0];
    const worst = simplex[last];
    let spread = 0;
    for (let i = 0; i < last; i++) {
      centre[i] = 0;
      for (let k = 0; k < last; k++) {
        centre[i] += simplex[k].point[i] / last;
        spread = Math.max(spread, Math.abs(simplex[k + 1].point[i] - best.point[i]));
      }
    }
    if (spread < 1e-8 || step === 300 * last) return best.point;
    let next = along(centre, worst.point, -1);
    if (next.value < best.value) {
      const further = along(centre, worst.point, -2);
      if (further.value < next.value) next = further;
    } else if (next.value >= simplex[last - 1].value) {
      next = along(centre, worst.point, 0.5);
    }
    if (next.value < worst.value) simplex[last] = next;
    else for (let k = 1; k <= last; k++) simplex[k] = along(best.point, simplex[k].point, 0.5);
  }
}

const SLACK = 1e-7;

/** A limit is {excess, isEquality}, and asks that its excess be 0, or at most 0. */
function isWithin(limits, point) {
  const excess = (limit) => (limit.isEquality ? Math.abs : Number)(limit.excess(point));
  return limits.every((limit) => excess(limit) <= SLACK);
}

/**
 * The least point found within the limits and within `reach` of 0, or null. A scan along each
 * axis picks the start, and an augmented Lagrangian keeps the problem smooth at a limit. If
 * the objective `hasSteps`, finer and finer scans then look past the step where that search stops.
 */
function minimise(objective, limits, guess, reach, hasSteps) {
  let [multipliers, weight] = [limits.map(() => 0), 1e4];
  const pressure = (point, k) => {
    const pushed = multipliers[k] + weight * limits[k].excess(point);
    return limits[k].isEquality ? pushed : Math.max(0, pushed);
  };
  function penalised(point) {
    let value = objective(point);
    for (let k = 0; k < limits.length; k++) value += pressure(point, k) ** 2 / (2 * weight);
    for (let k = 0; k < point.length; k++) if (Math.abs(point[k]) > reach) return Infinity;
    // Far outside the limits a difference can cancel to 0, whose log would win.
    return Number.isFinite(value) ? value : Infinity;
  }

  const widest = Math.asinh(reach);
  const offsets = guess.length ? [0, ...spaced(-widest, widest, 60).map(Math.sinh)] : [];
  let best = guess;
  for (const axis of guess.keys()) {
    const [point, from] = [best.slice(), best[axis]];
    const moved = (offset) => ((point[axis] = from + offset), point);
    best = moved(leastOf(offsets, (offset) => penalised(moved(offset))));
  }
  for (let round = 0; round < 10 && guess.length; round++) {
    const before = penalised(best);
    best = simplexSearch(penalised, best, round ? 0.01 : 0.5);
    // In several dimensions a simplex can collapse too early, and so it starts again.
    const isDone = (!round && guess.length === 1) || !(before - penalised(best) > 1e-9);
    if (isDone && isWithin(limits, best)) break;
    multipliers = limits.map((_, k) => pressure(best, k));
    weight *= 3;
  }
  for (let width = 4; hasSteps && width > 1e-8; width /= 3) {
    for (const axis of guess.keys()) {
      const line = spaced(-width, width, 50).map((offset) => best.with(axis, best[axis] + offset));
      best = leastOf([best, ...line.filter((point) => isWithin(limits, point))], penalised);
    }
  }
  if (isWithin(limits, best) && penalised(best) < Infinity) return best;
  // A very steep fall pulls the search past a limit. A wall stops that, but with several variables
  // a simplex would stall against the wall.
  const canBeWalled = limits.length && !limits.some(({ isEquality }) => isEquality);
  if (!canBeWalled || guess.length !== 1 || !isWithin(limits, guess)) return null;
  const walls = limits.map(({ excess }) => Math.max(0, excess(guess)));
  const walled = (point) =>
    limits.every(({ excess }, k) => excess(point) <= walls[k]) ? objective(point) : Infinity;
  return minimise(walled, [], guess, reach, hasSteps);
}

/** Newton's method for f = g = 0. Null if it leaves the `cell` around its start. */
function commonZero(f, g, start, cell) {
  let [x, y] = start;
  const [dx, dy] = cell.map((size) => size / 1e4);
  for (let step = 0; step < 8; step++) {
    const [a, b] = [f, g].map((h) => [
      h(x, y),
      (h(x + dx, y) - h(x, y)) / dx,
      (h(x, y + dy) - h(x, y)) / dy,
    ]);
    const determinant = a[1] * b[2] - a[2] * b[1];
    [x, y] = [
      x - (a[0] * b[2] - a[2] * b[0]) / determinant,
      y - (a[1] * b[0] - a[0] * b[1]) / determinant,
    ];
  }
  return [x, y].every((value, k) => Math.abs(value - start[k]) <= 2 * cell[k]) ? [x, y] : null;
}

/**
 * Where f(x, y) changes sign, as one segment for each cell of the grid that it crosses. `signs`
 * are those on the grid. An end of a segment is a pair of very close points, one on either side.
 */
function zeroSegments(f, xs, ys, signs) {
  const roots = new Map();
  function crossing([i, j], [k, l]) {
    if (!(signs[j][i] * signs[l][k] < 0)) return [];
    const along = (t) => [xs[i] + t * (xs[k] - xs[i]), ys[j] + t * (ys[l] - ys[j])];
    const key = Math.min(j, l) * 2 * xs.length + 2 * Math.min(i, k) + (j === l);
    if (!roots.has(key)) {
      const t = rootBetween((share) => f(...along(share)), 0, 1, 1e-7);
      const [before, after, first, last] = [t - 1e-5, t + 1e-5, 0, 1].map((x) => f(...along(x)));
      // At a pole or at the step of a floor, f changes sign without being 0.
      const isRoot = before * after < 0 && Math.abs(after - before) < Math.abs(last - first) / 100;
      roots.set(key, isRoot ? [[along(t - 1e-5), along(t + 1e-5)]] : []);
    }
    return roots.get(key);
  }
  const segments = [];
  for (let j = 0; j + 1 < ys.length; j++) {
    for (let i = 0; i + 1 < xs.length; i++) {
      const total = signs[j][i] + signs[j][i + 1] + signs[j + 1][i] + signs[j + 1][i + 1];
      if (!(Math.abs(total) < 4)) continue;
      const corners = [
        [i, j],
        [i + 1, j],
        [i + 1, j + 1],
        [i, j + 1],
      ];
      const ends = corners.flatMap((corner, k) => crossing(corner, corners[(k + 1) % 4]));
      if (ends.length === 2) segments.push(ends);
    }
  }
  return segments;
}
