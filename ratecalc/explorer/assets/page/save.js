// A chart as a file for a paper: as wide as a column, with its legend and the values that it shows.

/** So that the ticks are in 8-point type. */
const PIXELS_PER_INCH = (72 * TICK_SIZE) / 8;
const [SMALL_SIZE, LINE_HEIGHT, MARGIN, SAMPLE_WIDTH, ENTRY_GAP] = [10.5, 16, 4, 28, 12];
const DOTS_PER_INCH = 600;
/** PNG's pHYs chunk for that resolution, without which LaTeX would set the picture 27 inches wide. */
const RESOLUTION = [0, 0, 0, 9, 112, 72, 89, 115, 0, 0, 92, 70, 0, 0, 92, 70, 1, 20, 148, 67, 65];
const PNG_HEADER_LENGTH = 33;

/** The items in rows that fit the width, as far as each item does. */
function inRows(items, width, sizeOf) {
  const rows = [];
  let used = Infinity;
  for (const item of items) {
    used += sizeOf(item);
    if (used > width) [rows[rows.length], used] = [[], sizeOf(item)];
    rows.at(-1).push(item);
  }
  return rows;
}

/** Runs in lines that fit the width. A line breaks after a space, and not in an exponent. */
function wrapped(runs, width) {
  const words = [[]];
  for (const run of runs) {
    for (const text of run.text.split(/(?<= )/)) {
      words.at(-1).push({ ...run, text });
      if (text.endsWith(" ") && !run.rise) words.push([]);
    }
  }
  return inRows(words, width, (word) => widthOf(word, SMALL_SIZE)).map((row) => row.flat());
}

/** A formula with nowhere to break is set smaller. */
function smallText(runs, x, y, room, attributes) {
  return lettered(runs, x, y, Math.min(SMALL_SIZE, room / widthOf(runs, 1)), attributes);
}

/** The legend as a centred block from `top`, and where it ends. */
function legendOf(series, width, top) {
  const room = width - 2 * MARGIN - SAMPLE_WIDTH;
  const entries = series
    .filter(({ name }) => name)
    .map((each) => {
      const lines = wrapped(runsOf(each.typeset), room);
      const longest = Math.max(...lines.map((runs) => widthOf(runs, SMALL_SIZE)));
      return { each, lines, size: SAMPLE_WIDTH + Math.min(longest, room) + ENTRY_GAP };
    });
  const shapes = [];
  const rows = inRows(entries, width - 2 * MARGIN + ENTRY_GAP, ({ size }) => size);
  const widest = Math.max(...rows.map((row) => row.reduce((sum, { size }) => sum + size, 0)));
  for (const row of rows) {
    let x = (width + ENTRY_GAP - widest) / 2;
    for (const { each, lines, size } of row) {
      const texts = lines.map((runs, k) =>
        smallText(runs, SAMPLE_WIDTH, 7 + k * LINE_HEIGHT, room),
      );
      const placed = { transform: `translate(${pair(x, top)})`, "text-anchor": "start" };
      shapes.push(svg("g", placed, sampleOf(each), ...texts));
      x += size;
    }
    top += LINE_HEIGHT * Math.max(...row.map(({ lines }) => lines.length));
  }
  return [shapes, top];
}

/** The whole figure, under the `stated` values. */
function figureOf(drawn, stated, inches) {
  const width = inches * PIXELS_PER_INCH;
  const room = width - 2 * MARGIN;
  const values = stated.map((line, k) => runsOf([line, k + 1 < stated.length ? ", " : ""]));
  const rows = inRows(values, room, (runs) => widthOf(runs, SMALL_SIZE));
  const above = rows.map((row, k) =>
    smallText(row.flat(), width / 2, (k + 0.6) * LINE_HEIGHT, room),
  );
  const [top, tall] = [rows.length * LINE_HEIGHT, Math.round(0.68 * width)];
  const frame = frameOf(drawn, width, tall);
  const layers = layersOf(drawn, { ...frame, top: frame.top + top }, width, true);
  const [legend, bottom] = legendOf(drawn.series, width, top + tall + 2);
  const height = bottom + MARGIN;
  const size = { width: `${inches}in`, height: `${(height / PIXELS_PER_INCH).toFixed(4)}in` };
  return svg(
    "svg",
    { ...size, viewBox: `0 0 ${width} ${height}`, ...LETTERING },
    svg("title", {}, drawn.caption),
    svg("rect", { width, height, fill: "white" }),
    ...above,
    ...layers.map(([, draw]) => draw()),
    ...legend,
  );
}

async function asPng(text, { width, height }) {
  const image = Object.assign(new Image(), {
    src: `data:image/svg+xml,${encodeURIComponent(text)}`,
  });
  await image.decode();
  const dots = (pixels) => Math.round((pixels * DOTS_PER_INCH) / PIXELS_PER_INCH);
  const canvas = Object.assign(element("canvas"), { width: dots(width), height: dots(height) });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  const png = await new Promise((done) => canvas.toBlob(done));
  const parts = [
    png.slice(0, PNG_HEADER_LENGTH),
    Uint8Array.from(RESOLUTION),
    png.slice(PNG_HEADER_LENGTH),
  ];
  return new Blob(parts, { type: png.type });
}

/** `format` is "svg" or "png". */
async function save(name, format, figure) {
  // Some programs would drop the space that opens a run.
  figure.setAttributeNS("http://www.w3.org/XML/1998/namespace", "xml:space", "preserve");
  const text = new XMLSerializer().serializeToString(figure);
  const file =
    format === "png"
      ? await asPng(text, figure.viewBox.baseVal)
      : new Blob([text], { type: "image/svg+xml" });
  const href = URL.createObjectURL(file);
  Object.assign(element("a"), { href, download: `${name}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
