// Everything that is shown for one state. The page calls this, and so does Python for a figure.

function sceneOf(model, state) {
  const values = valuesOf(model, state);
  const scene = (model.kind === "paper" ? paperScene : ownScene)(model, state, values);
  const { remarks = [], broken = [], rate } = scene;
  const lines = scene.columns.map((_, k) => {
    const orders = scene.orders.map(({ lead, cells }) => lead + lineInLatex(cells[k]));
    const all = [orders.join(", \\quad "), ...remarks.map(lineInLatex)];
    return all[1] ? `\\begin{gathered}\n${all.join(" \\\\\n")}\n\\end{gathered}` : all[0];
  });
  const sliders = model.controls.filter(({ symbol }) => symbol);
  const stated = sliders.map(({ name, symbol }) => [symbol, ` = ${state.get(name)}`]);
  return {
    ...scene,
    remarks,
    broken,
    notice: scene.notice && partsOf(scene.notice),
    numbers: scene.numbers.map(([key, label, text]) => [key, partsOf(label), text]),
    lemmas: model.lemmas && lemmaTable(model, values, rate),
    charts: { ...scene.charts, lemmas: () => lemmasChart(model, values, rate) },
    stated: [...model.fixed, ...stated].map(partsOf),
    latex: lines,
    command: commandFor(model, state),
    applies: model.conditions.map((condition) => !broken.length && holds(condition, values)),
  };
}

// The state is a Map from each control's name to its text. It is also the address's fragment.

const startOf = (model) => new Map(model.controls.map(({ name, start }) => [name, start]));

function isWindow({ largest, narrowest }, text) {
  const ends = text.split(",").map((end) => (end.trim() ? Number(end) : NaN));
  const isSpan = (low, high) =>
    narrowest * Math.max(-low, high) < high - low && Math.max(-low, high) < largest;
  return ends.length === 4 && isSpan(ends[0], ends[1]) && isSpan(ends[2], ends[3]);
}

/** The `text` as the state holds it, or else the one thing that it `mustBe` and is not. */
function reading(control, typed) {
  const verdict = (text, mustBe) => (mustBe ? { mustBe } : { text });
  if (control.choices)
    return verdict(typed, !control.choices.includes(typed) && control.choices.join(" or "));
  if (control.menus)
    return verdict(typed, typed && !isWindow(control, typed) && "the rising ends of two axes");
  const text = typed
    .trim()
    .replace(/\s*(\/|\^|\*\*)\s*/, "$1")
    .replace("**", "^")
    .replaceAll("−", "-");
  const number = Fraction.read(text);
  if (!number) return verdict(text, whyUnread(text));
  const broken = control.limits.find(([when]) => !holds(when, new Map([[control.name, number]])));
  return verdict(text, broken?.[1] ?? (control.is_whole && !number.isWhole && "a whole number"));
}

/** The exact value of each slider. */
function valuesOf(model, state) {
  const numeric = model.controls.filter((control) => control.stops);
  return new Map(numeric.map(({ name }) => [name, Fraction.read(state.get(name))]));
}

/** The command line that gives the same answer. The model has quoted each part for a shell. */
function commandFor(model, state) {
  const options = model.controls.filter(
    ({ name, option, default: usual }) => option && state.get(name) !== usual,
  );
  return [model.command, ...options.map(({ name, option }) => option + state.get(name))].join(" ");
}
