"""What the name of a column says about its contents."""

from __future__ import annotations

import re
from typing import Literal

Quantity = Literal["error", "proportion", "score", "cost", "unknown"]
"""A proportion is a score of at most 1, or 100%. A cost, such as run time, grows without limit."""


def _words(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b")


_STEPS = "steps?|iters?|iterations?|epochs?|rounds?|updates|episodes?|timesteps"
_SHRINKS = _words(
    "h|dx|dt|eps|epsilon|ε|tol|tolerance|mesh|spacing|(?:step|cell|element) ?size|time ?step|"
    "δ ?[xt]"
)
_GROWS = _words(
    f"n|size|samples?|examples|points|{_STEPS}|tokens|params|parameters|flops|compute|budget|"
    "n?dofs?|n?cells|elements|nodes|unknowns"
)
_COUNTS_STEPS = _words(f"{_STEPS}|time ?step")
_PLAINLY_X = _words("x|n|h|sample size")
_ERROR = _words("y|err|errors?|loss|risk|mse|rmse|mae|regret|residual")
_OTHER_ERROR = _words("l [12]|h 1|l ?inf|norm|gap|perplexity|ppl|nll|brier|wer|cer|distance")
_PROPORTION = _words(
    "acc|accuracy|auc|auroc|auprc|rocauc|f 1|r 2|r ²|r²|r ?squared|precision|recall|bleu|rouge|"
    "concordance|c index|m ap|m?iou|io u|dice|ndcg|mrr|mcc|sensitivity|specificity|"
    "top [15]|exact match|(?:success|win|hit|pass) rate|explained variance|correlation|ssim"
)
_SCORE = _words("scores?|rewards?|returns?|psnr|elo|elbo|(?:log ?)?likelihood")
_CUMULATIVE = _words("regret|cumulative|cum")
_COST = _words("time|runtime|seconds|secs?|ms|cost|memory|bytes|flops|cond|condition|iterations")
_LOGARITHM = _words("(?:log|ln|lg)(?! loss| likelihood)")
_ASIDE = _words(
    "std|stdev|sd|se|sem|stderr|ci|bars?|var|(?<!explained )variance|time|runtime|seconds|id|"
    "(?<!c )index|unnamed|timestamp"
)
_DERIVED = _words("(?:observed |convergence )?(?:order|rate|slope|eoc)|learning rate")
_SEED = _words(
    "random state|(?:random )?(?:seed|run|rep|repeat|repetition|replicate|trial|fold)(?: id)?"
)
_ONE_SEED = re.compile(_SEED.pattern + r" \d+")
_METHOD = _words("method|model|algorithm|algo|estimator|optimizer|optimiser|solver|scheme")
_METRIC = _words("metric|measure|tag|key|variable")
_COMPUTE = _words("^c$|[a-z]?flops?|compute|budget")
_CLOCK = _words("wall ?time|timestamp")


def shrinks(name: str) -> bool | None:
    """Whether an x of this name tends to 0. None if the name does not say."""
    if _SHRINKS.search(_spelling(name)):
        return True
    return False if _GROWS.search(_spelling(name)) else None


def quantity(name: str) -> Quantity:
    """
    >>> [quantity(name) for name in ("valAcc", "1 - accuracy", "cumulative reward", "adam")]
    ['proportion', 'error', 'cost', 'unknown']
    """
    words = _spelling(name)
    if _CUMULATIVE.search(words):
        return "cost"
    if "neg" in words.split():  # as in scikit-learn's neg_mean_squared_error
        return "error" if "likelihood" in words else "score"
    is_complement = re.search(r"(?<![\w.-])1(00)?\s*(?:-|\N{MINUS SIGN})|minus|negative", name)
    if is_complement or (is_error(name) and words != "y"):
        return "error"
    kinds: tuple[tuple[re.Pattern[str], Quantity], ...] = (
        (_PROPORTION, "proportion"),
        (_OTHER_ERROR, "error"),
        (_SCORE, "score"),
        (_COST, "cost"),
    )
    return next((kind for pattern, kind in kinds if pattern.search(words)), "unknown")


def is_percentage(name: str) -> bool:
    return bool(re.search("%|percent|pct", name.casefold()))


def counts_steps(name: str) -> bool:
    """Whether it measures the progress of one run, which can't go back unless it is restarted."""
    return bool(_COUNTS_STEPS.search(_spelling(name))) and "size" not in _spelling(name)


def is_plainly_x(name: str) -> bool:
    return bool(_PLAINLY_X.fullmatch(_spelling(name)))


def is_error(name: str) -> bool:
    return bool(_ERROR.search(_spelling(name))) and not is_aside(name)


def is_aside(name: str) -> bool:
    return bool(_ASIDE.search(_spelling(name)) or _DERIVED.fullmatch(_spelling(name)))


def is_logarithm(name: str) -> bool:
    return bool(_LOGARITHM.search(_spelling(name)))


def labels_seeds(name: str) -> bool:
    return bool(_SEED.fullmatch(_spelling(name)))


def is_one_seed(name: str) -> bool:
    return bool(_ONE_SEED.fullmatch(_spelling(name)))


def labels_methods(name: str) -> bool:
    return bool(_METHOD.fullmatch(_spelling(name)))


def labels_metrics(name: str) -> bool:
    return bool(_METRIC.fullmatch(_spelling(name)))


def is_compute(name: str) -> bool:
    return bool(_COMPUTE.search(_spelling(name).replace("flo ps", "flops")))


def is_clock(name: str) -> bool:
    return bool(_CLOCK.fullmatch(_spelling(name)))


def _spelling(name: str) -> str:
    """As lower-case words, from testError, test_error or Test error (%)."""
    return " ".join(
        re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    )
