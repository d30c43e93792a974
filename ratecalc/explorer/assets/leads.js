// Which term of the bound for all values is the largest, over any two parameters.

const assumedOf = (assumed) => ["and", ...assumed.map(({ when }) => when)];

/** A formula as [sign, log], from a point whose symbol k is given by its log if `areLogs[k]`. */
function signedAt(tree, values, names, areLogs) {
  let rough;
  const quick = areLogs.every(Boolean) ? quickly(tree, values, names) : () => NaN;
  const inLogs = (at, k) => (areLogs[k] ? [1, at, 0] : toLogs(at));
  return (point) => {
    const log = quick(point);
    return Number.isNaN(log)
      ? (rough ??= compile(tree, values, names))(point.map(inLogs))
      : [1, log];
  };
}

/** A condition as a function of such a point. */
function testOf(condition, values, names, areLogs) {
  const [kind, ...parts] = condition;
  if (!comparedIn(condition).some((tree) => varies(tree, names))) {
    const isMet = holds(condition, values);
    return () => isMet;
  }
  if (kind === "sign") {
    const formula = signedAt(parts[0], values, names, areLogs);
    return (point) => parts[1].includes(formula(point)[0]);
  }
  const tests = parts.map((part) => testOf(part, values, names, areLogs));
  if (kind === "and") return tests.reduce((a, b) => (point) => a(point) && b(point));
  return tests.reduce((a, b) => (point) => a(point) || b(point));
}

/** The indices in `model.leads.labels` of the largest terms at a point, and of the first of them. */
function leadMap({ leads, assumed }, values, names, axes) {
  const areLogs = axes.map(({ isLog }) => Boolean(isLog)).slice(0, names.length);
  const test = (condition) => testOf(condition, values, names, areLogs);
  const isAssumed = test(assumedOf([...assumed, ...leads.assumed]));
  const cases = leads.cases.map(({ when, labels }) => ({ applies: test(when), labels }));
  const terms = leads.terms.map((tree) => signedAt(tree, values, names, areLogs));
  function leading(point) {
    const labels = (isAssumed(point) && cases.find(({ applies }) => applies(point))?.labels) || [];
    if (labels.length < 2) return labels;
    let found = [];
    let most = -Infinity;
    for (const label of labels) {
      const value = terms[label](point);
      if (Number.isNaN(value[0])) return [];
      const log = value[0] > 0 ? value[1] : -Infinity;
      const noise = 1e-12 * Math.max(1, Math.abs(log));
      if (log > most + noise) ((found = [label]), (most = log));
      else if (log > -Infinity && log >= most - noise) found.push(label);
    }
    return found;
  }
  const units = [0, 1].map((k) => (areLogs[k] ? Math.LN10 : 1));
  const labelAt = (along, up) => leading([along * units[0], up * units[1]])[0] ?? -1;
  return { leading, labelAt };
}

function leadsChart(model, state, values) {
  const plane = planeOf(model, state, values, "leads");
  const { labelAt } = leadMap(model, values, plane.names, [plane.x, plane.y]);
  const here = leadMap(model, values, [], []).leading([]);
  const leaders = here.filter((index) => index in model.leads.terms).map((index) => `${index + 1}`);
  const verdict = leaders[1]
    ? [" Here terms ", listed(leaders), " are level."]
    : ` Here term ${leaders} leads.`;
  const caption = [
    "The largest term of the bound for all values, over ",
    listed(plane.names.map((name) => model.symbols[name])),
    ".",
    leaders.length ? verdict : "",
  ];
  return regionChart(plane, labelAt, model.leads.labels, caption);
}
