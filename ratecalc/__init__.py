"""Balance a learning-theory bound, prove the rate, and test it by training."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import InputError, Undecided
from .result import Result as _Result

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "Order",
    "Undecided",
    "approximate",
    "balance",
    "bound",
    "catalogue",
    "check",
    "compare",
    "complexity",
    "derive",
    "explore",
    "export",
    "fit",
    "invert",
    "optimal",
    "predict",
    "samples",
    "show",
    "slope",
    "sweep",
    "validate",
]

# Loaded on first use, so that `ratecalc --help` imports neither sympy nor torch.
_HOMES = {
    "Order": "ratecalc.orders.algebra.order",
    "approximate": "ratecalc.networks.yarotsky.approximate",
    "balance": "ratecalc.orders.balance",
    "bound": "ratecalc.theory.explicit.bound",
    "catalogue": "ratecalc.theory.catalogue",
    "check": "ratecalc.orders.check",
    "compare": "ratecalc.orders.compare",
    "complexity": "ratecalc.complexities",
    "derive": "ratecalc.theory.chains.derive",
    "explore": "ratecalc.explorer.exploration",
    "export": "ratecalc.theory.chains.optimal",
    "fit": "ratecalc.networks.tabular.fit",
    "invert": "ratecalc.orders.invert",
    "optimal": "ratecalc.theory.chains.optimal",
    "predict": "ratecalc.networks.tabular.predict",
    "samples": "ratecalc.theory.explicit.samples",
    "show": "ratecalc.theory.show",
    "slope": "ratecalc.curves.learning_curves",
    "sweep": "ratecalc.sweeps.sweep",
    "validate": "ratecalc.networks.experiment.validate",
}

_Result._presentation = lambda: import_module("ratecalc.presentation")

if TYPE_CHECKING:
    from .complexities import complexity
    from .curves.learning_curves import slope
    from .explorer.exploration import explore
    from .networks.experiment.validate import validate
    from .networks.tabular.fit import fit
    from .networks.tabular.predict import predict
    from .networks.yarotsky.approximate import approximate
    from .orders.algebra.order import Order
    from .orders.balance import balance
    from .orders.check import check
    from .orders.compare import compare
    from .orders.invert import invert
    from .sweeps.sweep import sweep
    from .theory.catalogue import catalogue
    from .theory.chains.derive import derive
    from .theory.chains.optimal import export, optimal
    from .theory.explicit.bound import bound
    from .theory.explicit.samples import samples
    from .theory.show import show


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ratecalc' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
