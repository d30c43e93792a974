// A chain's lemmas, and each one's part in the rate at the present values.

const LEMMA_COLUMNS = [
  ...["", "claim", "leverage", "power", "log power"],
  ...["rate without its logs", "factor of its logs"],
];

/** The shares that apply. There are none where terms tie, or outside the assumptions. */
function sharesAt({ lemmas, assumed }, values) {
  if (!holds(assumedOf(assumed), values)) return [];
  return lemmas.costs.find(({ when }) => holds(when, values))?.shares ?? [];
}

/** A row for each claim. `rate` is the order that the chain gives, if it gives one. */
function lemmaTable(model, values, rate) {
  const shares = rate ? sharesAt(model, values) : [];
  const rows = model.lemmas.claims.map(({ name, claim }, index) => {
    const share = shares.find(({ lemma }) => lemma === index);
    if (!share) return [name, claim, ...(shares.length ? Array(5).fill("-") : [])];
    const { leverage, power, log, without_logs: bare } = share;
    const numbers = [leverage, power, log].map((tree) =>
      tree ? exponentsOf([tree], values) : "?",
    );
    if (!bare) return [name, claim, ...numbers, "-", "-"];
    const [now, without] = [rate, bare].map(({ formula }) => logOf(formula, values)());
    const factor = decimal(now - without, 3);
    return [name, claim, ...numbers, typeset(bare.exponents, values, model.large), factor];
  });
  const header = LEMMA_COLUMNS.slice(0, shares.length ? undefined : 2);
  return { header, rows: rows.map((cells) => cells.map(partsOf)) };
}

function lemmasChart(model, values, rate) {
  const shares = rate ? sharesAt(model, values) : [];
  if (!shares.length)
    return emptyChart(rate ? "Terms tie here, so no lemma moves the rate alone." : NO_RATE);
  const n = model.symbols[model.large.name];
  const kinds = [
    ["power", ["power of ", n], BLUE, 0, 0.4],
    ["log", ["power of log ", n], ORANGE, -0.4, 0],
  ];
  const lengths = [0];
  const bars = kinds.map(([key, name, colour, ...edges]) => {
    const rectangles = shares.flatMap((share, k) => {
      const length = share[key] ? floatOf(share[key], values)() : 0;
      const [low, high] = edges.map((edge) => edge - k);
      lengths.push(length);
      const corners = [
        [0, low],
        [length, low],
        [length, high],
        [0, high],
        [0, low],
      ];
      return length ? [corners] : [];
    });
    return area(name, joined(rectangles), colour, 0.85);
  });
  const range = [0.4 - shares.length, 0.6];
  const names = shares.map(({ lemma }) => model.lemmas.claims[lemma].name);
  const y = {
    ...hiddenAxis(...range),
    ticks: shares.map((_, k) => -k),
    labels: names.map(shortened),
  };
  const [power, log] = exponentsOf(rate.exponents, values);
  const sums = kinds.flatMap(([key, name], k) =>
    shares[0][key] ? [["the ", name, `, ${[power, log][k]}`]] : [],
  );
  return chart(
    linearAxis("share of the exponent", ...extent(lengths, 0.05)),
    y,
    [
      ...bars,
      line(
        "",
        range.map((up) => [0, up]),
        BLACK,
        "solid",
        1,
      ),
    ],
    sums.length
      ? ["Taken at the best choice, the shares sum to ", listed(sums, ", and to "), "."]
      : "The rate's exponents do not split into shares here, as when a constraint binds.",
    { hasGrid: false },
  );
}

/** A long name would crowd the bars out. */
const shortened = (name) =>
  name.map((part) => (part.words?.length > 22 ? { words: `${part.words.slice(0, 21)}…` } : part));
