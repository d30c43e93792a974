// Joins the controls, the address's fragment and the charts.

const REST_MS = 150;
const model = JSON.parse(document.getElementById("model").textContent);
const byId = (id) => document.getElementById(id);
const main = document.querySelector("main");
/** A frame in a notebook has no address of its own. */
const hasAddress = location.protocol !== "about:";
const views = [...document.querySelectorAll("figure")].map((figure) => new View(figure));
const inputs = [...document.querySelectorAll(".control")].map(
  (holder) => new Input(controlNamed(model, holder.dataset.name), holder, model.symbols, change),
);
/** Why parts of the address were ignored. */
const ignored = new Set();
let tallestOrders = 0;
let state, scene, lastMoved, pendingRedraw, pendingAddress;

function showLine(node, line) {
  const parts = partsOf(line ?? "");
  if (hasChanged(node, parts)) patch(node, inHtml(parts));
  return node;
}

/** Gives a node one child for each item, and keeps those that it has. */
function showEach(node, items, make, show) {
  while (node.children.length > items.length) node.lastChild.remove();
  items.forEach((item, k) => show(node.children[k] ?? node.appendChild(make(k)), item));
}

function showTable(table, header, rows, show = showLine) {
  const heading = (scope) => Object.assign(element("th"), { scope });
  showEach(table.tHead.rows[0], header, () => heading("col"), showLine);
  const cell = (k) => (k ? element("td") : heading("row"));
  showEach(
    table.tBodies[0],
    rows,
    () => element("tr"),
    (row, cells) => showEach(row, cells, cell, show),
  );
}

function showAnswer() {
  const rows = scene.orders.map(({ label, cells }) => [label, ...cells]);
  showTable(byId("orders"), ["", ...scene.columns], rows, (cell, line) => {
    showLine(cell, line);
    if (cell.localName === "td") cell.dataset.latex = lineInLatex(line);
  });
  // Regimes differ in their rows, and the charts below should stay put during a drag.
  tallestOrders = Math.max(tallestOrders, scene.orders.length);
  byId("orders").parentElement.style.minHeight = `${2.2 * tallestOrders + 1.7}rem`;
  showEach(byId("remarks"), scene.remarks, () => element("p"), showLine);
  const number = () => element("div", element("dt"), element("dd"));
  showEach(byId("numbers"), scene.numbers, number, ({ children }, [key, label, text]) => {
    showLine(children[0], label);
    showLine(children[1], text).dataset.key = key;
  });
  if (scene.lemmas) showTable(byId("lemmas"), scene.lemmas.header, scene.lemmas.rows);
  showLine(byId("command"), scene.command);
  byId("copy-latex").disabled = !scene.latex.length;
  for (const part of document.querySelectorAll("[data-condition]")) {
    const applies = String(scene.applies[part.dataset.condition]);
    if (part.ariaCurrent !== applies) part.ariaCurrent = applies;
  }
}

/** A broken assumption is named at the control that broke it too, as the notice may be out of view. */
function showNotices() {
  showLine(byId("notice"), scene.notice);
  const reasons = [...ignored].slice(0, 5).join("; ");
  showLine(byId("ignored"), reasons && `Part of the address was ignored: ${reasons}.`);
  const broken = scene.broken.filter(({ names }) => names.includes(lastMoved));
  const line = broken.length ? ["Breaks ", listed(broken.map((each) => each.line)), "."] : "";
  for (const input of inputs) input.complain(input.control.name === lastMoved ? line : "");
}

function isInView({ figure }) {
  const { top, bottom } = figure.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

/** Charts that are out of view wait until the sliders rest. */
async function redraw() {
  const now = views.filter(isInView);
  const later = views.filter((view) => !now.includes(view));
  const redrawn = (scene = sceneOf(model, state));
  const show = (view) => view.show(scene.charts[view.name]());
  showAnswer();
  showNotices();
  now.forEach(show);
  if (later.length) await new Promise((resume) => setTimeout(resume, REST_MS));
  if (scene !== redrawn) return;
  later.forEach(show);
  main.ariaBusy = Boolean(pendingRedraw);
}

/** Events that come together share a redraw, which starts without waiting for the next frame. */
function requestRedraw() {
  main.ariaBusy = true;
  showLine(byId("copied"), "");
  pendingRedraw ??= setTimeout(() => {
    pendingRedraw = null;
    redraw();
  });
}

/** What has been moved, and what the page was made from, so that a figure needs nothing else. */
function fragment() {
  const moved = model.controls
    .filter(({ name, start }) => state.get(name) !== start || model.moved.includes(name))
    .map(({ name }) => [name, state.get(name)]);
  return `#${new URLSearchParams([...moved, ...model.first])}`;
}

function writeAddress() {
  if (hasAddress) history.replaceState(null, "", fragment());
}

function change({ name }, text) {
  state.set(name, text);
  lastMoved = name;
  for (const zoom of model.controls) if (zoom.menus?.includes(name)) state.set(zoom.name, "");
  // The address is written anew, without what was ignored.
  ignored.clear();
  requestRedraw();
  // Browsers limit how often the address may be replaced.
  clearTimeout(pendingAddress);
  pendingAddress = setTimeout(writeAddress, REST_MS);
}

function startFrom(given) {
  clearTimeout(pendingAddress);
  state = startOf(model);
  ignored.clear();
  for (const [name, typed] of new URLSearchParams(given.slice(1))) {
    const control = controlNamed(model, name);
    const { text, mustBe } = control ? reading(control, typed) : {};
    if (mustBe) ignored.add(`${name} must be ${mustBe}`);
    else if (control) state.set(name, text);
    else if (!name.startsWith("start.")) ignored.add(`there is no ${name.slice(0, 40)}`);
  }
  for (const input of inputs) input.show(state.get(input.control.name));
  if (location.hash || model.first.length || model.moved.length) writeAddress();
  requestRedraw();
}

async function copy(what, text) {
  try {
    await navigator.clipboard.writeText(text);
    showLine(byId("copied"), `Copied the ${what}.`);
  } catch {
    showLine(byId("copied"), `The browser refused to copy. The ${what} is: ${text}`);
  }
}

for (const view of views) {
  const zoom = controlNamed(model, `${view.name}-zoom`);
  if (zoom?.menus) makeZoomable(view, zoom, change);
  for (const button of view.figure.querySelectorAll("[data-save]")) {
    button.addEventListener("click", () => {
      const figure = figureOf(scene.charts[view.name](), scene.stated, model.figure_width);
      save(view.name, button.dataset.save, figure);
    });
  }
}
byId("copy-latex").addEventListener("click", () =>
  copy(
    "LaTeX",
    scene.latex
      .map((text, k) => (scene.latex[1] ? `% ${scene.columns[k]}\n${text}` : text))
      .join("\n"),
  ),
);
byId("copy-command").addEventListener("click", () => copy("command", scene.command));
byId("copy-start").addEventListener("click", () => copy("start", `start="${fragment()}"`));
byId("copy-start").hidden = hasAddress;
byId("reset").addEventListener("click", () => startFrom(""));
addEventListener("hashchange", () => startFrom(location.hash));
startFrom(location.hash);
