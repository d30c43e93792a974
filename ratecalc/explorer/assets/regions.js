// A plane of two parameters cut into labelled regions: the regimes, or the terms that lead.

const REGION_COLOURS = [SKY, ORANGE, GREEN, YELLOW, PURPLE, BLUE, VERMILION];
const REGION_CELLS = 32;
/** Halvings of a cell's side, which place a border to a small share of a pixel. */
const BORDER_STEPS = 8;

const controlNamed = (model, name) => model.controls.find((control) => control.name === name);

/** An axis over a parameter's usual values and its present one, or over `zoomed`. */
function parameterAxis(model, values, name, zoomed = null) {
  const { span, is_log } = controlNamed(model, name);
  const given = [...span.map(Fraction.read), values.get(name)];
  const numbers = is_log
    ? given.filter(({ sign }) => sign > 0).map(({ log }) => log / Math.LN10)
    : given.map(({ number }) => number);
  const [low, high] = [Math.min(...numbers), Math.max(...numbers)];
  const room = (high - low || Math.abs(high) || 1) / 39;
  const ends = zoomed ?? [low - room, high + room];
  if (!is_log) return linearAxis(model.symbols[name], ...ends);
  return logAxis(model.symbols[name], ...ends.map((end) => end * Math.LN10));
}

/** Points across an axis. An irrational shift keeps them off ties such as d = 2r. */
function across({ range: [low, high] }, length, shift) {
  const step = (high - low) / (length - 2);
  return Array.from({ length }, (_, index) => low + (index - shift) * step);
}

/** The axes, the grid and the present point of a chart that zooms. One name gives a strip. */
function planeOf(model, state, values, chartName) {
  const zoom = `${chartName}-zoom`;
  const chosen = (menu) => state.get(menu) ?? model.choices[chartName][0];
  const names = [...new Set(controlNamed(model, zoom).menus.map(chosen))];
  const ends = state.get(zoom) ? state.get(zoom).split(",").map(Number) : null;
  const [x, y = hiddenAxis(0, 1)] = names.map((name, k) =>
    parameterAxis(model, values, name, ends?.slice(2 * k, 2 * k + 2)),
  );
  const [along, up = 0.25] = names.map((name, k) => {
    const { sign, log, number } = values.get(name);
    return [x, y][k].isLog ? (sign > 0 ? log / Math.LN10 : NaN) : number;
  });
  const xs = across(x, names[1] ? REGION_CELLS : 5 * REGION_CELLS, Math.SQRT1_2);
  const ys = across(y, names[1] ? REGION_CELLS : 6, Math.LN2);
  return { names, x, y, xs, ys, here: [along, up], zoom };
}

/**
 * For each label of `labelAt(x, y)`, its `polygons` and some points `inside` them; and the
 * `borders` between labels. A cell is cut where its label changes, which also finds a region that
 * lies between two others and meets no point of the grid.
 */
function partition(labelAt, xs, ys) {
  const [regions, borders] = [new Map(), []];
  const corner = (x, y) => ({ at: [x, y], label: labelAt(x, y) });
  const halfway = (a, b) => corner((a.at[0] + b.at[0]) / 2, (a.at[1] + b.at[1]) / 2);
  function add(label, corners, isWhole = false) {
    if (!regions.has(label)) regions.set(label, { polygons: [], inside: [], slivers: [] });
    const [region, points] = [regions.get(label), corners.map(({ at }) => at)];
    region.polygons.push([...points, points[0]]);
    (isWhole ? region.inside : region.slivers).push(centreOf(points));
  }

  function cut(corners, cutsLeft) {
    const { label } = corners[0];
    if (corners.every((each) => each.label === label)) return add(label, corners);
    if (!cutsLeft) return add(labelAt(...centreOf(corners.map(({ at }) => at))), corners);
    const [inside, outside, chord] = [[], [], []];
    corners.forEach((here, k) => {
      const next = corners[(k + 1) % corners.length];
      (here.label === label ? inside : outside).push(here);
      if ((here.label === label) === (next.label === label)) return;
      let [near, far] = here.label === label ? [here, next] : [next, here];
      for (let step = 0; step < BORDER_STEPS; step++) {
        const middle = halfway(near, far);
        if (middle.label === label) near = middle;
        else far = middle;
      }
      inside.push(near);
      outside.push(far);
      if (label >= 0 && far.label >= 0) chord.push(near.at);
    });
    add(label, inside);
    if (chord.length === 2) borders.push(chord);
    cut(outside, cutsLeft - 1);
  }

  /** Where three regions meet, straight cuts fit only a smaller cell. */
  function quartered(corners, depth) {
    if (!depth || new Set(corners.map(({ label }) => label)).size < 3) return cut(corners, 4);
    const sides = corners.map((each, k) => halfway(each, corners[(k + 1) % 4]));
    const centre = halfway(corners[0], corners[2]);
    corners.forEach((each, k) => quartered([each, sides[k], centre, sides.at(k - 1)], depth - 1));
  }

  const rows = ys.map((y) => xs.map((x) => corner(x, y)));
  rows.slice(1).forEach((top, j) => {
    const bottom = rows[j];
    for (let first = 0, last = 0; first + 1 < xs.length; first = last) {
      const { label } = bottom[first];
      const isAlike = (i) => top[i]?.label === label && bottom[i].label === label;
      while (isAlike(last) && isAlike(last + 1)) last++;
      const isWhole = last > first;
      if (!isWhole) last++;
      const corners = [bottom[first], bottom[last], top[last], top[first]];
      if (isWhole) add(label, corners, true);
      else quartered(corners, 3);
    }
  });
  return { regions, borders };
}

/** A region keeps its own colour, unless another that is shown has taken it. */
function colourFor(index, taken) {
  const fromOwn = REGION_COLOURS.map((_, k) => REGION_COLOURS[(index + k) % REGION_COLOURS.length]);
  return fromOwn.find((colour) => !taken.includes(colour)) ?? fromOwn[0];
}

/**
 * The regions of `labelAt`, which gives an index into `legends`, or -1 outside the assumptions.
 * `ties` holds for each index the `segments` and `corners` on which alone it may apply.
 */
function regionChart(plane, labelAt, legends, caption, ties = []) {
  const { x, y, xs, ys, here, zoom } = plane;
  const { regions, borders } = partition(labelAt, xs, ys);
  const [areas, lines, points, spreads, texts] = [[], [], [], [], []];
  const inView = (all = []) => within(all, x, y);
  legends.forEach((legend, index) => {
    const { polygons, inside, slivers } = regions.get(index) ?? {};
    const { segments = [], corners } = ties[index] ?? {};
    const region = inView(inside).length ? inView(inside) : inView(slivers);
    const [name, tie] = [[`${index + 1}: `, legend], inView(segments.flat())];
    const taken = areas.map(({ colour }) => colour);
    if (region.length) areas.push(area(name, joined(polygons), colourFor(index, taken), 0.55));
    if (tie.length)
      lines.push(line(region.length ? "" : name, joined(segments), BLACK, "solid", 2.5));
    if (region.length) spreads.unshift([index, region]);
    else if (tie.length) spreads.push([index, tie]);
    else if (inView(corners).length) points.push(marks(name, corners, VERMILION, "diamond", 12));
  });
  for (const [index, spread] of spreads) {
    const taken = texts.map(({ at }) => at);
    const label = labelAmong(spread, String(index + 1), x, y, [...inView([here]), ...taken]);
    // Two numbers side by side would read as one. A zoom makes room for the second.
    const isClear = (at) =>
      [x, y].some((axis, k) => Math.abs(shareOf(at[k], axis) - shareOf(label.at[k], axis)) > 0.07);
    if (taken.every(isClear)) texts.push(label);
  }
  const present = marks("present values", inView([here]), BLACK, "circle");
  const series = [...areas, line("", joined(borders), GREY, "solid", 1.25), ...lines, ...points];
  const outside = within(regions.get(-1)?.inside ?? [], x, y, 0.04).length;
  const notes = [
    lines.length ? " A black line is a tie that has an answer of its own." : "",
    outside ? " White is outside the assumptions." : "",
  ];
  // The points are in the axes' own units already.
  const linear = [x, y].map((axis) => ({ ...axis, isLog: false }));
  const extras = { x, y, texts, hasGrid: false, zoom, here };
  return chart(...linear, [...series, present], [caption, notes], extras);
}

/** The two parameters over which a chart's first view shows the most regions. */
function richestAxes(model, chartName) {
  const values = valuesOf(model, startOf(model));
  const [names, isLeads] = [model.choices[chartName], chartName === "leads"];
  function regionsOver(pair) {
    const axes = pair.map((name) => parameterAxis(model, values, name));
    const { labelAt } = isLeads
      ? leadMap(model, values, pair, axes)
      : regimeMap(model, values, pair);
    const [xs, ys] = axes.map((axis, k) =>
      across(axis, isLeads ? 10 : 16, k ? Math.LN2 : Math.SQRT1_2),
    );
    const met = ys.flatMap((up) => xs.map((along) => labelAt(along, up)));
    return new Set(met.filter((index) => index >= 0)).size;
  }
  const firsts = names.slice(0, isLeads && model.sizes.length ? 1 : 6);
  const pairs = firsts.flatMap((first, k) => names.slice(k + 1, 6).map((other) => [first, other]));
  return leastOf(pairs, (pair) => -regionsOver(pair));
}
