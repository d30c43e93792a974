// The fields, sliders, menus and zooms. Each reports what the reader did to `change(control, text)`.

const SMALLEST_DRAG = 8;

/** A number field with its slider, or a menu. */
class Input {
  constructor(control, holder, symbols, change) {
    const [field, slider] = ["[type=text], select", "[type=range]"].map((x) =>
      holder.querySelector(x),
    );
    Object.assign(this, { control, field, slider, problem: holder.querySelector(".problem") });
    this.stops = control.stops;
    for (const option of field.options ?? []) {
      if (Object.hasOwn(symbols, option.value)) option.text = inCharacters(symbols[option.value]);
    }
    field.addEventListener("input", () => {
      const { text, mustBe } = reading(control, field.value);
      this.complain(mustBe ? `Must be ${mustBe}. Still using ${this.text}.` : "", true);
      if (mustBe) return;
      this.place(text);
      change(control, text);
    });
    slider?.addEventListener("input", () => {
      field.value = this.text = this.stops[slider.value];
      slider.ariaValueText = this.text;
      this.complain("", true);
      change(control, this.text);
    });
  }

  /** A complaint of what was typed stays until that is mended, whatever else is to be said. */
  complain(line, isOfTyping = false) {
    if (this.isMistyped && !isOfTyping) return;
    const parts = partsOf(line);
    this.isMistyped = isOfTyping && parts.length > 0;
    if (!hasChanged(this.problem, parts)) return;
    this.problem.replaceChildren(...inHtml(parts));
    this.field.ariaInvalid = parts.length > 0;
  }

  /** A value between two stops becomes one, so that the next step goes to its neighbour. */
  place(text) {
    this.text = text;
    if (!this.slider) return;
    const [value, { stops }] = [Fraction.read(text), this.control];
    this.numbers ??= stops.map(Fraction.read);
    const index = this.numbers.filter((stop) => stop.compare(value) < 0).length;
    const isStop = this.numbers[index]?.compare(value) === 0;
    this.stops = isStop ? stops : stops.toSpliced(index, 0, text);
    Object.assign(this.slider, { max: this.stops.length - 1, value: index, ariaValueText: text });
  }

  show(text) {
    this.field.value = text;
    this.complain("", true);
    this.place(text);
  }
}

/** Lets the reader zoom a view: with its buttons, a double click, or a box dragged over it. */
function makeZoomable(view, control, change) {
  const { holder, figure } = view;
  function zoomTo(ranges) {
    const digits = ([low, high]) => 4 + Math.log10(Math.max(-low, high) / (high - low));
    const ends = ranges.flatMap((range) =>
      range.map((end) => rounded(end, Math.min(digits(range), 17))),
    );
    const { text } = reading(control, ends.join());
    if (text) change(control, text);
  }
  function scaled(factor, centre) {
    const about = ({ range: [low, high] }, k) =>
      [-0.5, 0.5].map((way) => (centre?.[k] ?? (low + high) / 2) + way * factor * (high - low));
    zoomTo([view.drawn.x, view.drawn.y].map(about));
  }
  const actions = {
    in: () => scaled(1 / 2, within([view.drawn.here], view.drawn.x, view.drawn.y)[0]),
    out: () => scaled(2),
    all: () => change(control, ""),
  };
  for (const button of figure.querySelectorAll("[data-zoom]")) {
    button.addEventListener("click", actions[button.dataset.zoom]);
  }
  holder.addEventListener("dblclick", (event) =>
    scaled(1 / 2, valuesAt(view.placeOf(event), view)),
  );

  const box = Object.assign(element("div"), { className: "selection" });
  let start = null;
  const sidesTo = (event) =>
    view.placeOf(event).map((end, k) => [start[k], end].sort((a, b) => a - b));
  const stop = () => ((start = null), box.remove());
  holder.addEventListener("pointerdown", (event) => {
    // A finger scrolls the page.
    if (event.button || event.pointerType === "touch") return;
    start = view.placeOf(event);
    holder.setPointerCapture(event.pointerId);
  });
  holder.addEventListener("pointermove", (event) => {
    if (!start) return;
    const [[left, right], [top, bottom]] = sidesTo(event);
    box.style.cssText = `left: ${left}px; top: ${top}px; width: ${right - left}px; height: ${bottom - top}px`;
    holder.append(box);
  });
  holder.addEventListener("pointercancel", stop);
  holder.addEventListener("pointerup", (event) => {
    if (!start) return;
    const sides = sidesTo(event);
    const corners = [0, 1].map((k) => valuesAt([sides[0][k], sides[1][1 - k]], view));
    // A box with no height, say, leaves that axis as it is.
    const isWide = sides.map(([low, high]) => high - low >= SMALLEST_DRAG);
    const axes = [view.drawn.x, view.drawn.y];
    if (isWide.includes(true))
      zoomTo(axes.map(({ range }, k) => (isWide[k] ? corners.map((corner) => corner[k]) : range)));
    stop();
  });
}
