"""A sweep of the user's own trial for a paper: one paragraph, a table and a figure."""

from __future__ import annotations

import numpy as np

from ratecalc.render.document import Block, Inline, Math, Tabular, decimal, flat, inlines, say
from ratecalc.render.exhibits import Exhibit, Plot, Trace, references, with_variables
from ratecalc.render.views.data.slope_paper import caveats, estimate, law_traces, slope_clause
from ratecalc.sweeps.trial_sweep import TrialSweep

from .phrases import fixed
from .trial_sweep import best_reason, error_name, mean_name, method, sizes_table, slope_reason

_N = Math("n", "n")


def document(result: TrialSweep, explain: bool) -> list[Block]:
    settings, argument = result.settings, result.settings.argument
    quantity = f"The {mean_name(result)} over seeds of the {error_name(result)}"
    sizes = sizes_table(result)
    header = ["n", error_name(result), *sizes.header[2:]]
    table = Exhibit(
        [f"{quantity} at each ", _N, ", and the slope from the row before."],
        Tabular(sizes.rows, [with_variables(name, "n", argument) for name in header]),
    )
    caption: list[Inline] = [quantity, f", and the best {argument}," * bool(argument), " against "]
    caption += [_N, ". Bars: 95% intervals. Solid: the fitted law."]
    caption += [" Dotted: the expected slope." * bool(result.expected or result.expected_best)]
    figure = Exhibit(with_variables(caption, argument), plots(result))

    text: list[Inline] = [f"We ran {settings.trial} with {settings.seeds} seeds at each of "]
    text += [f"{len(settings.sizes)} sample sizes ", _N, " from "]
    text += [decimal(settings.sizes[0], 16), " to ", decimal(settings.sizes[-1], 16)]
    if argument:
        text += [f", and on the same data with {len(settings.values)} values of {argument} from "]
        text += [decimal(settings.values[0]), " to ", decimal(settings.values[-1])]
    text += [*inlines(references(table, figure)), f". For the {error_name(result)}, the log-log "]
    text += slope_clause(result.curve)
    if result.verdict:
        text.append(f" The verdict is {result.verdict}. {slope_reason(result)}")
    if exponent := result.best_exponent:
        text += [f" The best {argument} goes as ", _N, " to the power "]
        text += estimate(exponent.value, exponent.interval)
        if expected := result.expected_best:
            text += [" after removing the known log factor"] * bool(expected.log_power)
            text += [", against ", fixed(expected.power), " for "]
            text += [flat(expected.formula, expected.variable)]
        text.append(".")
    if result.best_verdict:
        text.append(f" The verdict on the best {argument} is {result.best_verdict}. ")
        text.append(best_reason(result))
    text += [" Intervals come from the spread between seeds.", *caveats(result.warnings)]
    text = with_variables(text, "n", argument)
    return [say(text), *(method(result) if explain else []), table, figure]


def plots(result: TrialSweep) -> list[Plot]:
    errors = result.mean_errors
    means, bars = [e.value for e in errors.values()], [e.interval for e in errors.values()]
    traces = [Trace("measured", [*errors], means, bars=bars), *law_traces(result.curve)]
    found = [Plot("n", error_name(result), traces)]
    return found + ([_best_plot(result)] if result.best else [])


def _best_plot(result: TrialSweep) -> Plot:
    assert result.best and result.best_less_log
    sizes, expected = result.best.by_size, result.expected_best
    values, bars = [size.best.value for size in sizes], [size.best.interval for size in sizes]
    traces = [Trace("measured", [size.n for size in sizes], values, bars=bars)]
    if (exponent := result.best_exponent) and (scale := result.best_less_log.scale):
        n = np.geomspace(sizes[0].n, sizes[-1].n, 50)
        fitted = scale * n**exponent.value * np.log(n) ** (expected.log_power if expected else 0)
        traces.append(Trace("fitted", n.tolist(), fitted.tolist()))
        if expected:
            turn = (n / np.sqrt(n[0] * n[-1])) ** (expected.power - exponent.value)
            traces.append(Trace("expected", n.tolist(), (fitted * turn).tolist()))
    return Plot("n", f"best {result.settings.argument}", traces)
