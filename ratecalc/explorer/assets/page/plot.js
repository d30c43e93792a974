// Draws a chart of chart.js as SVG, for the page and for saving. It relies on no style sheet. In
// the page the legend is HTML, so that it wraps on a narrow screen.

const DASHES = { solid: "none", dash: "8 5", dashdot: "9 3 3 3", dot: "3 3" };
/** The outline around a point, for a marker of radius r. */
const MARKERS = {
  circle: (r) => `m${r} 0a${r} ${r} 0 1 1 ${-2 * r} 0a${r} ${r} 0 1 1 ${2 * r} 0`,
  square: (r) => `m${-r} ${-r}h${2 * r}v${2 * r}h${-2 * r}z`,
  diamond: (r) =>
    `m${1.25 * r} 0l${[
      [-1, 1],
      [-1, -1],
      [1, -1],
    ]
      .flat()
      .map((x) => 1.25 * r * x)}z`,
};
const [TICK_SIZE, TITLE_SIZE] = [12, 13];
const LETTERING = { "font-family": FONT, "text-anchor": "middle", fill: "#1a1a1a" };
const HOVER_PIXELS = 20;

const toHundredths = (pixels) => Math.round(100 * pixels) / 100;
const pair = (x, y) => `${toHundredths(x)},${toHundredths(y)}`;
const stroked = (d, stroke) => svg("path", { d, stroke, fill: "none" });

/** The box of the axes in a picture of this size. */
function frameOf({ x, y, heat }, width, height) {
  const labels = (axis) => axis.labels.map((label) => widthOf(runsOf(label), TICK_SIZE));
  // In whole steps, so that the frame stays put during a drag.
  const widest = (axis) => 7 * Math.ceil(Math.max(28, ...labels(axis)) / 7);
  const left = y.ticks.length ? widest(y) + (y.label ? 29 : 10) : 12;
  const right = heat ? 52 + widest(linearAxis("", ...heat.range)) : 16;
  return { left, top: 10, width: width - left - right, height: height - (x.label ? 54 : 14) };
}

/** `points` are "x,y" in pixels, or null where a line breaks. */
function shapeOf({ colour, dash, width, marker, size, opacity }, points) {
  if (marker) {
    const outline = MARKERS[marker](size / 2);
    const d = points.flatMap((point) => (point ? [`M${point}${outline}`] : [])).join("");
    return svg("path", { class: "curve point", d, fill: colour, stroke: "white" });
  }
  let d = "";
  points.forEach((point, k) => point && (d += (points[k - 1] ? "L" : "M") + point));
  if (opacity) return svg("path", { d, fill: colour, "fill-opacity": opacity });
  const stroke = { stroke: colour, "stroke-width": width, "stroke-dasharray": DASHES[dash] };
  return svg("path", {
    class: "curve line",
    d,
    fill: "none",
    "stroke-linejoin": "round",
    ...stroke,
  });
}

/** `side` is "bottom", "left" or "right" of the frame. The title stands `gap` pixels from it. */
function axisOf(axis, side, { left, top, width, height }, gap, hasGrid) {
  if (!axis.label && !axis.ticks.length) return svg("g", {});
  const [isAcross, out] = [side === "bottom", side === "left" ? -1 : 1];
  const place = (share) =>
    isAcross
      ? [left + share * width, top + height]
      : [left + (out > 0) * width, top + (1 - share) * height];
  const places = axis.ticks.map((tick) => place(shareOf(tick, axis)));
  const fromEach = (move) => places.map((at) => `M${pair(...at)}${move}`).join("");
  const labels = axis.labels.map(runsOf);
  const isCrowded = (k) => widthOf(labels[k], TICK_SIZE) + 4 > places[k][0] - places[k - 1][0];
  const step = isAcross && labels.some((_, k) => k && isCrowded(k)) ? 2 : 1;
  const anchor = {
    class: `${side} tick`,
    "text-anchor": isAcross ? "middle" : out < 0 ? "end" : "start",
  };
  const texts = places.flatMap(([x, y], k) => {
    const at = isAcross ? [x, y + 15] : [x + 7 * out, y];
    return k % step ? [] : [lettered(labels[k], ...at, TICK_SIZE, anchor)];
  });
  const [[x, y], name] = [place(0.5), runsOf(axis.typeset)];
  const size = Math.min(TITLE_SIZE, ((isAcross ? width : height) + 20) / widthOf(name, 1));
  const at = isAcross ? [x, y + gap] : [x + gap * out, y];
  return svg(
    "g",
    {},
    ...(hasGrid ? [stroked(fromEach(isAcross ? `v${-height}` : `h${width}`), "#e8e8e8")] : []),
    stroked(
      `M${pair(...place(0))}L${pair(...place(1))}${fromEach(isAcross ? "v5" : `h${5 * out}`)}`,
      "#444",
    ),
    ...texts,
    lettered(name, ...at, size, { class: `${side} title` }, isAcross ? 0 : -90),
  );
}

/** Shows only what lies in the frame, in the coordinates of the whole picture. */
const clipped = ({ left, top, width, height }, ...children) =>
  svg(
    "svg",
    {
      class: "frame",
      x: left,
      y: top,
      width,
      height,
      viewBox: `${left} ${top} ${width} ${height}`,
    },
    ...children,
  );

/** One pixel for each value, stretched over the box. Rows run upwards. */
function shaded(rows, { range, shades }, box, isForFile) {
  const size = { width: rows[0].length, height: rows.length };
  const canvas = Object.assign(element("canvas"), size);
  const image = new ImageData(size.width, size.height);
  const colours = shades.map((hex) => hex.match(/\w\w/g).map((pair) => parseInt(pair, 16)));
  let byte = 0;
  for (const row of rows.toReversed()) {
    for (const value of row) {
      const at = Math.min(Math.max(shareOf(value, { range }), 0), 1) * (colours.length - 1);
      const below = colours[Math.floor(at)];
      const above = colours[Math.ceil(at)];
      for (let c = 0; c < 3 && below; c++)
        image.data[byte + c] = below[c] + (above[c] - below[c]) * (at % 1);
      image.data[byte + 3] = Number.isFinite(value) ? 255 : 0;
      byte += 4;
    }
  }
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
  // The first and last values lie on the box's edges, so half of their pixels are outside it.
  const [dx, dy] = [box.width / Math.max(size.width - 1, 1), box.height / (size.height - 1)];
  const place = {
    x: box.left - dx / 2,
    y: box.top - dy / 2,
    width: box.width + dx,
    height: box.height + dy,
  };
  // An image would show a frame late, and a file can hold no canvas.
  if (!isForFile) return clipped(box, svg("foreignObject", place, canvas));
  const embedded = svg("image", { ...place, preserveAspectRatio: "none" });
  embedded.setAttributeNS("http://www.w3.org/1999/xlink", "xlink:href", canvas.toDataURL());
  return clipped(box, embedded);
}

/** The shaded map, which fills the frame, and its colour bar. */
function heatOf(heat, frame, width, isForFile) {
  const bar = { ...frame, left: frame.left + frame.width + 8, width: 10 };
  const column = spaced(...heat.range, 64).map((value) => [value]);
  const scale = axisOf(
    linearAxis(heat.typeset, ...heat.range),
    "right",
    bar,
    width - bar.left - 22,
  );
  return svg(
    "g",
    {},
    shaded(heat.z, heat, frame, isForFile),
    shaded(column, heat, bar, isForFile),
    scale,
  );
}

const pixelsOf = (along, up, { x, y }, frame) => [
  frame.left + shareOf(along, x) * frame.width,
  frame.top + (1 - shareOf(up, y)) * frame.height,
];

function labelOf({ at, text, isBoxed }, drawn, frame) {
  const [[x, y], runs] = [pixelsOf(...at, drawn, frame), runsOf(text)];
  const width = widthOf(runs, TICK_SIZE) + 5;
  const box = { x: x - width / 2, y: y - 7.5, width, height: 15, rx: 3, fill: "white" };
  const behind = isBoxed ? [svg("rect", { ...box, stroke: "#bbb", "stroke-width": 0.6 })] : [];
  return [...behind, lettered(runs, x, y, TICK_SIZE)];
}

/** From back to front: what each layer shows (null if too much to compare), and how to draw it. */
function layersOf(drawn, frame, width, isForFile) {
  const { x, y, heat, series, texts, hasGrid } = drawn;
  function pointsOf(each) {
    // Dashes far above or below the frame are slow to draw, and are never seen.
    const sides = each.y.map((up) =>
      up === null || each.opacity ? 0 : Math.trunc(1.9 * (shareOf(up, y) - 0.5)),
    );
    const isHidden = (k) => sides[k] * sides[k - 1] > 0 && sides[k] * sides[k + 1] > 0;
    return each.x.map((along, k) =>
      along === null || each.y[k] === null || isHidden(k)
        ? null
        : pair(...pixelsOf(along, each.y[k], drawn, frame)),
    );
  }
  return [
    [heat?.key ?? "", () => (heat ? heatOf(heat, frame, width, isForFile) : svg("g", {}))],
    [x, () => axisOf(x, "bottom", frame, 34, hasGrid)],
    [y, () => axisOf(y, "left", frame, frame.left - 10, hasGrid)],
    [null, () => clipped(frame, ...series.map((each) => shapeOf(each, pointsOf(each))))],
    [
      [texts, x.range, y.range],
      () => svg("g", {}, ...texts.flatMap((each) => labelOf(each, drawn, frame))),
    ],
  ];
}

function coordinate(value, { isLog, range }) {
  if (!isLog) return [signed(rounded(value))];
  const isVast = range.some((end) => Math.abs(end) > 1e6);
  return ["10", element("sup", signed(isVast ? value.toExponential(3) : value.toFixed(2)))];
}

/** The values of the axes at a place in the picture. */
function valuesAt([across, down], { drawn: { x, y }, frame }) {
  const at = ({ range: [low, high] }, share) => low + share * (high - low);
  return [at(x, (across - frame.left) / frame.width), at(y, 1 - (down - frame.top) / frame.height)];
}

/** The nearest point of a named curve or, if none is near, of the shaded map. */
function readingAt(pointer, view) {
  const { drawn, frame } = view;
  const { x, y, heat, series } = drawn;
  const pixelsTo = ({ place }) => Math.hypot(place[0] - pointer[0], place[1] - pointer[1]);
  const near = series
    .filter(({ name, opacity }) => name && !opacity)
    .flatMap((curve) =>
      within(
        curve.x.map((along, k) => [along ?? NaN, curve.y[k] ?? NaN]),
        x,
        y,
        -0.001,
      ).map((at) => ({ curve, at, place: pixelsOf(...at, drawn, frame) })),
    )
    .filter((point) => pixelsTo(point) <= HOVER_PIXELS);
  if (near.length) {
    // Of points that coincide, a marker is the one that the reader sees.
    const { curve, at, place } = leastOf(near, (p) => pixelsTo(p) - (p.curve.size ?? 0) / 2);
    const where = [...coordinate(at[0], x), ", ", ...coordinate(at[1], y)];
    return { place, colour: curve.colour, words: [...inHtml(curve.typeset), ": ", ...where] };
  }
  if (!heat) return null;
  const [along, up] = valuesAt(pointer, view);
  const nearest = (values, share) => Math.round(share * (values.length - 1));
  const [i, j] = [nearest(heat.x, shareOf(along, x)), nearest(heat.y, shareOf(up, y))];
  if (!Number.isFinite(heat.z[j]?.[i])) return null;
  const at = [heat.x[i], heat.y[j]];
  const text = `${heat.z[j][i].toFixed(3)} at ${at.map((value) => rounded(value, 3)).join(", ")}`;
  return {
    place: pixelsOf(...at, drawn, frame),
    colour: BLACK,
    words: [text.replaceAll("-", "−")],
  };
}

/** A series' line, marker or patch in a box of 24 by 14 pixels. */
function sampleOf(series) {
  const outline = series.opacity ? ["0,1", "24,1", "24,13", "0,13"] : ["0,7", "24,7"];
  const size = Math.min(series.size, 10);
  return shapeOf({ ...series, size }, series.marker ? ["12,7"] : outline);
}

const shownIn = new WeakMap();

/** Whether a node is to show other data than it did. Laying out what is the same is most of the cost. */
function hasChanged(node, data) {
  const key = JSON.stringify(data);
  return shownIn.get(node) !== key && Boolean(shownIn.set(node, key));
}

/** One figure of the page, which draws again only the layers that have changed. */
class View {
  constructor(figure) {
    Object.assign(this, {
      figure,
      name: figure.dataset.chart,
      holder: figure.querySelector(".plot"),
    });
    this.picture = svg("svg", LETTERING, ...Array.from({ length: 5 }, () => svg("g", {})));
    this.holder.append(this.picture);
    this.size = [this.holder.clientWidth, this.holder.clientHeight];
    new ResizeObserver(([{ contentRect }]) => {
      if (!contentRect.width) return;
      this.size = [contentRect.width, contentRect.height].map(Math.round);
      if (this.drawn) this.show(this.drawn);
    }).observe(this.holder);
    // A tap on a touch screen sends these mouse events too.
    this.holder.addEventListener("mouseleave", () => this.point(null));
    this.holder.addEventListener("mousemove", (event) => this.point(event.buttons ? null : event));
  }

  placeOf({ clientX, clientY }) {
    const { left, top } = this.holder.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  point(event) {
    this.readout?.forEach((part) => part.remove());
    const reading =
      event && this.drawn.x.label && this.drawn.y.label && readingAt(this.placeOf(event), this);
    if (!reading) return;
    const [x, y] = reading.place;
    const [spot, readout] = (this.readout = [element("div"), element("div", ...reading.words)]);
    [spot.className, readout.className] = ["spot", "readout"];
    const style = { left: `${x}px`, top: `${y}px`, borderColor: reading.colour };
    for (const part of this.readout) Object.assign(part.style, style);
    // Shifted so that it stays within the picture.
    const down = y < this.size[1] / 2 ? "10px" : "calc(-100% - 10px)";
    readout.style.translate = `${(-100 * x) / this.size[0]}% ${down}`;
    this.holder.append(spot, readout);
  }

  show(drawn) {
    const [caption, key] = ["figcaption", ".key"].map((part) => this.figure.querySelector(part));
    this.drawn = drawn;
    this.point(null);
    this.figure.classList.toggle("empty", Boolean(drawn.isEmpty));
    if (hasChanged(caption, drawn.caption)) patch(caption, inHtml(drawn.typeset));
    const entries = (drawn.series ?? [])
      .filter(({ name }) => name)
      .map(({ x, y, ...entry }) => entry);
    const item = (entry) =>
      element("li", svg("svg", { "aria-hidden": true }, sampleOf(entry)), ...inHtml(entry.typeset));
    if (hasChanged(key, entries)) patch(key, entries.map(item));
    if (drawn.isEmpty) return;
    this.frame = frameOf(drawn, ...this.size);
    layersOf(drawn, this.frame, this.size[0], false).forEach(([data, draw], k) => {
      const layer = this.picture.children[k];
      if (data === null || hasChanged(layer, [data, this.frame])) patch(layer, [draw()]);
    });
  }
}
