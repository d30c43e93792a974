"""Generated problems whose answer is exact, has a second term, or is no power of n.

Each family draws a form, and then its coefficients, powers and spelling.
"""

import random
import re
import time

from minimum_oracle import FAR, GAP, STEEP, Task, faults

import ratecalc
from ratecalc.errors import InputError, Undecided

_SLOTS = {
    "c": ["", "", "2*", "3*", "C*", "B*", "(1/2)*"],  # a coefficient
    "k": ["1", "1", "2", "3", "(1/2)", "(3/2)"],  # a power
    "i": ["1", "2", "3"],
    "b": ["2", "3", "4", "5", "10"],  # a base
    "log": ["log(N)", "log(1/delta)", "log(2*N/delta)", "D"],
}


def fill(rng, *forms):
    """One of the forms, with each slot such as {c} filled afresh."""
    text = re.sub(r"\{(\w+)\}", lambda slot: rng.choice(_SLOTS[slot[1]]), rng.choice(forms))
    return re.sub(r"\^1\b", "", text)


# Logs of moment generating functions, each with the end of its domain.
_CUMULANTS = [
    ("sigma^2*lambda^2/2", None),
    ("lambda^2*R^2/8", None),
    ("v*lambda^2/(2*(1 - c*lambda))", "1/c"),
    ("v*lambda^2/(2*(1 - c*lambda/3))", "3/c"),
    ("lambda^2*v/(1 - 2*c*lambda)", "1/(2*c)"),
    ("v*(exp(lambda) - 1 - lambda)", None),
    ("v*(exp(c*lambda) - 1 - c*lambda)/c^2", None),
    ("mu*(exp(lambda) - 1)", None),
    ("mu*(exp(-lambda) - 1 + lambda)", None),
    ("k*log(1/(1 - c*lambda))", "1/c"),
    ("(-lambda - log(1 - 2*lambda)/2)", "1/2"),
    ("log(1/(1 - c^2*lambda^2))", "1/c"),
    ("c*lambda^3", None),
    ("v*lambda^(3/2)", None),
    ("v*lambda^2 + c*lambda^3", None),
    ("(1 - sqrt(1 - 2*c*lambda))*mu", "1/(2*c)"),
]


def chernoff(rng):
    cumulant, end = rng.choice(_CUMULANTS)
    form = fill(
        rng,
        "{c}exp(-lambda*t + @)",
        "{c}exp(-lambda*n*t + n*(@))",
        "exp(-lambda*t)*exp(n*(@))",
        "exp(@)/exp(lambda*t)",
        "exp(-n*(lambda*t - (@)))",
    )
    return Task(form.replace("@", cumulant), "lambda", ("0", end))


def constrained_chernoff(rng):
    cumulant = fill(rng, "v*lambda^(2)/{b}", "v*(exp(lambda) - 1 - lambda)", "v*lambda^3")
    form = fill(rng, "{c}exp(-lambda*t + @)", "exp(-lambda*n*t + n*@)", "{log}/lambda + (@)/lambda")
    end = fill(rng, "1/b", "1", "1/({b}*b)")
    formula = form.replace("@", cumulant)
    return Task(formula, "lambda", ("0", end), subject_to=[f"lambda <= {end}"])


def other_exact(rng):
    formula, *domain = rng.choice(
        [
            ("({c}sigma*x^{k}/t)^x", "0", None),
            ("(v + x^2)/(t + x)^2", "0", None),
            ("(1 - p + p*exp(x))^n*exp(-x*n*q)", "0", None),
            ("(1 - {b}*x)^(-k/2)*exp(-x*t)", "0", "1/@"),
            ("exp(mu*(x - 1))/x^k", "0", None),
            ("{c}exp(c*x^{k})/x^k", "0", None),
            ("N^(1/x)*x^{k}", "0", None),
            ("A/x + B/(1 - x)", "0", "1"),
            ("A*exp(-{i}*x) + B*exp({i}*x)", "0", None),
            ("(1 + x)^r/x^s", "0", None),
        ]
    )
    formula = fill(rng, formula)
    if domain[1] == "1/@":
        domain[1] = "1/" + re.search(r"\d+(?=\*x)", formula)[0]
    return Task(formula, "x", tuple(domain))


def stretched_exponentials(rng):
    formula = fill(
        rng,
        "{c}exp(-{c}d/h^{k}) + {c}exp(-alpha*n*h^{k})",
        "exp(-2*pi*d/h) + exp(-{c}(n*h)^{k})",
        "{c}exp(-{c}h^{i}) + exp(-n/h^{i})",
        "{b}^(-h) + {b}^(-n/h)",
        "exp(-{c}1/h)/h^{i} + exp(-n*h)",
        "max(exp(-{c}1/h), exp(-n*h^{i}))",
        "exp(-h) + n^{k}*exp(-{c}n/h)",
        "exp(-{c}d/h) + exp(-{c}exp(n*h))",
    )
    return Task(formula, "h")


def between_logs_and_powers(rng):
    formula = fill(
        rng,
        "exp(-{c}1/h) + {c}exp({c}1/h^2)/n",
        "exp(-{c}h) + exp(h^{b})/n^{k}",
        "exp(-{c}1/h^2) + exp({c}1/h)/n",
        "exp(-{c}sqrt(h)) + {b}^h/n",
        "{b}^(-h) + {b}^(h^2)/sqrt(n)",
        "exp(-1/h)*h^(-{i}) + exp(1/h^2)/(n*h)",
        "exp(-{c}sqrt(log(h))) + h/n",
    )
    if "log(h)" in formula:
        return Task(formula, "h", ("3", None), sizes=FAR)
    if "h^(-" in formula:
        return Task(formula, "h", ("0", "1"), sizes=FAR, subject_to=["h <= 1"])
    return Task(formula, "h", sizes=FAR)


def irrational_powers(rng):
    falling = fill(rng, "{c}{b}^(-m)", "exp(-{c}m)", "rho^m", "m^{i}*{b}^(-m)", "{b}^(-r*m)")
    rising = fill(rng, "{c}{b}^m/n", "K^m/n^{k}", "sqrt({b}^m/n)", "m*{b}^m/n", "{b}^m*log(n)/n")
    formula = fill(rng, "@ + #", "@ + #", "max(@, #)", "@ + # + 1/n^{k}")
    formula = formula.replace("@", falling).replace("#", rising)
    assume = [c for c in ("rho < 1", "K > 1") if c.split()[0] in formula]
    return Task(formula, "m", ("1", None), sizes=FAR, subject_to=["m >= 1"], assume=assume)


def second_terms(rng):
    formula, *domain = rng.choice(
        [
            ("(1 + {c}eta)*L + {log}/eta^{k}", "0", None),
            ("(1 + eta)*L + (1 + 1/eta)*{log}", "0", None),
            ("L/(1 - eta) + {log}/eta", "0", "1"),
            ("(L + {log}/eta)/(1 - eta/2)", "0", "2"),
            ("eta*L/(2*sigma^2) + {log}/(eta - 1)", "1", None),
            ("(eta*L + {log})/(1 - exp(-eta))", "0", None),
            ("L*exp({c}eta) + {log}/eta^{i}", "0", None),
            ("L*(exp(eta) - 1)/eta + {log}/eta", "0", None),
            ("({log} + L*(exp(eta) - 1 - eta))/eta", "0", None),
            ("(L*log(1/eta) + {log})/(1 - eta)", "0", "1"),
            ("L*(1 + eta)^{b} + {log}/eta", "0", None),
            ("L*sqrt(1 + eta) + {c}1/eta^{k}", "0", None),
            ("L*(1 + 1/eta) + {c}eta^{k}", "0", None),
            ("L*eta/(eta - 1) + {log}*eta", "1", None),
            ("(eta*L + {log})/log(1 + eta)", "0", None),
            ("L*(1 + eta + eta^2) + {log}/eta", "0", None),
        ]
    )
    return Task(fill(rng, formula), "eta", tuple(domain), large=rng.choice(["L", "L", None]))


def finite_ends(rng):
    formula, *domain = rng.choice(
        [
            ("{c}1/(1 - x)^{k} + T*(1 - x)^{k}", "0", "1"),
            ("B/(1 - x) + T*sqrt(1 - x)", "0", "1"),
            ("{c}(1 - x) + 1/((1 - x)^{k}*sqrt(T))", "0", "1"),
            ("x/(1 - x)^{i} + T*(1 - x)", "0", "1"),
            ("{c}1/(1 - x^2) + T*(1 - x)^{k}", "0", "1"),
            ("T*(x - 1)^{k} + {c}x/(x - 1)", "1", None),
            ("(2 - x)^r + 1/(T*(2 - x)^d)", "0", "2"),
            ("(1 - x)*T + log(T)/(1 - x)^{k}", "0", "1"),
            ("(1 - x)*T + log(1/(1 - x))/(1 - x)", "2/3", "1"),
        ]
    )
    large = "T" if "log" in formula else rng.choice(["T", "T", "T", None])
    return Task(fill(rng, formula), "x", tuple(domain), large=large, sizes=GAP)


def small_parameters(rng):
    formula = fill(
        rng,
        "h^{k} + {c}delta/h^{k}",
        "h^r + delta/h^d",
        "h^{k} + delta^{k}*log(1/delta)/h",
        "{c}h + delta/sqrt(h) + delta^2/h^{b}",
        "h^{k} + delta*exp({c}1/h)",
        "exp(-{c}h) + delta*h^{k}",
        "{b}^(-h) + delta*{b}^h",
        "exp(-{c}1/h) + exp(-h/delta)",
        "log(1/delta)/h + {c}h^{k}",
    )
    return Task(formula, "h", large="1/delta", sizes=STEEP if "h/delta" in formula else FAR)


def growing_parameters(rng):
    formula, setting = rng.choice(
        [
            ("h^{k} + P/(n*h^{k})", {"P": "n^a"}),
            ("h^(-r) + h*log(P)/n", {"P": "n^a"}),
            ("h^2 + sqrt(P)/(n*h) + P/n^2", {"P": "n^a"}),
            ("h*S + log(P)/(n*h)", {"P": "n^a", "S": "n^s"}),
            ("1/h^{k} + h*log(P)/n", {"P": "exp(n^a)"}),
            ("h^2 + min(P, 1/h^{i})/n", {"P": "n^a"}),
            ("P/(n*h) + {c}h + h^2*P", {"P": "n^a"}),
            ("exp(-h) + P*h^{k}/n", {"P": "sqrt(n)"}),
            ("h^{k} + P/(n*h)", {"P": "n^a*log(n)"}),
        ]
    )
    sizes = ((20, 50), 130) if "exp" in setting["P"] else FAR
    return Task(fill(rng, formula), "h", set=setting, sizes=sizes)


def rounding_and_factorials(rng):
    formula = fill(
        rng,
        "m^(-floor(r)/d) + {c}m/n",
        "m^(-{k}) + m^ceil(r)/n",
        "Gamma(d/2 + 1)*m^d/n + m^(-r)/d!",
        "{b}^(-floor(m)) + m^{k}/n",
        "1/floor(m)^{k} + ceil(m)/n",
        "{b}^(-ceil(m)) + {b}^m/n",
        "1/m! + {c}m^{k}/n",
        "{b}^m/m! + m/n",
        "1/Gamma(m) + {b}^m/n",
        "m!/n + m^(-{k})",
        "m!/n + {b}^(-m)",
        "Gamma(m/2 + 1)/n + 1/m",
    )
    return Task(formula, "m", ("1", None), sizes=FAR, subject_to=["m >= 1"])


def inverted_tails(rng):
    exponent = fill(
        rng,
        "{c}n*t^2/R^2",
        "n*t^2/(2*(v + b*t/3))",
        "n*t^2/({b}*v + {c}b*t)",
        "n*min(t^2/v, t/b)",
        "min(n*t^2/v, sqrt(n*t/b))",
        "(n*t/b)^{k}",
        "n*t^2/(v + t^(3/2))",
        "n*v*((1 + t/v)*log(1 + t/v) - t/v)",
        "n*t*log(1 + t/v)/2",
        "n*(t - log(1 + t))/{b}",
    )
    form = fill(
        rng,
        "exp(-@)",
        "{b}*exp(-@)",
        "2*N*exp(-@)",
        "{b}^d*exp(-@)",
        "exp(-@) + {b}*exp(-n*t/c)",
        "exp(-@) + c/(n*t^2)",
    )
    return Task(form.replace("@", exponent), None, size=rng.choice("tn"))


def inverted_chernoff(rng):
    cumulant, end = rng.choice(_CUMULANTS[:7])
    formula = fill(rng, f"{{c}}exp(-lambda*n*t + n*{cumulant})")
    return Task(formula, "lambda", ("0", end), size=rng.choice("tn"))


FAMILIES = [
    chernoff,
    constrained_chernoff,
    other_exact,
    stretched_exponentials,
    between_logs_and_powers,
    irrational_powers,
    second_terms,
    finite_ends,
    small_parameters,
    growing_parameters,
    rounding_and_factorials,
    inverted_tails,
    inverted_chernoff,
]
_TWICE = [chernoff, second_terms, inverted_tails]  # these have the most forms


def generated(seed, index):
    family = (FAMILIES + _TWICE)[index % (len(FAMILIES) + len(_TWICE))]
    return family.__name__.replace("_", " "), family(random.Random(f"{seed} {index}"))


def solved(task):
    given = {"subject_to": task.subject_to, "assume": task.assume, "set": task.set}
    if task.size:
        return ratecalc.invert(task.formula, task.size, "delta", over=task.over or (), **given)
    return ratecalc.balance(task.formula, task.over, large=task.large, **given)


def judged(task):
    """The verdict, its reasons, and the processor time to answer and to print."""
    start = time.process_time()
    try:
        result = solved(task)
        str(result)
    except (InputError, Undecided) as refusal:
        return "declined", [str(refusal)], time.process_time() - start
    seconds = time.process_time() - start
    found = faults(task, result.to_json(), random.Random(str(task)))
    wrong = [fault for fault in found if not fault.startswith("undecided")]
    return "wrong" if wrong else "partly" if found else "right", wrong or found, seconds
