"""From a stretch of text to its syntax tree, and from that to sympy. Nothing is evaluated."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from importlib.resources import files

import sympy
from lark import Lark, Token, Tree, UnexpectedToken

from ratecalc.errors import InputError

from . import extents, opaque, ranges, spelling, sums
from . import size_limits as limits
from .ambiguity import require_one_reading
from .notation import Notation, StandIn, shown
from .scanner import scan
from .source import Node, Source, kind_of, span, token

MAX_OPERATOR_NESTING = 4
_LEAVES = ("NAME", "NUMBER", "QUANTITY", "PART")
_DIFFERENTIAL = re.compile(
    r"(?:(?<![A-Za-z\\_^])d|\{?\\(?:mathrm|text|operatorname)\s*\{\s*d\s*\}\}?)(?:\s|\\[,!])*"
    r"(\\[A-Za-z]+|[^\W\d_])(?=\s*(?:\Z|\}\s*\{))"
)
_CONSTANTS = {"e": sympy.E, "pi": sympy.pi}
_ROOTS = {"sqrt": sympy.Rational(1, 2), "cbrt": sympy.Rational(1, 3)}
_EXTREMES = {"max": sympy.Max, "min": sympy.Min}
_ROUNDINGS = {"ceiling": sympy.ceiling, "floor": sympy.floor}
_FURTHER = {
    function.__name__.lower(): function
    for function in (
        sympy.sin,
        sympy.cos,
        sympy.tan,
        sympy.sinh,
        sympy.cosh,
        sympy.tanh,
        sympy.atan,
        sympy.erf,
        sympy.Abs,
    )
}
_NESTING_RULES = ("group", "power", "bare", "signed", "fraction", "root")

ORDER_SIGN = re.compile("[~≲≳∼≍≈]|sim|asymp|approx")


def formula_in(source: Source, window: tuple[int, int] | None = None) -> sympy.Expr:
    """The value of the text, or of a part. Sums and O(...) are still the notation's stand-ins."""
    source = replace(source, window=window)
    return value_of(source, tree_of(source, "formula").children[0])


@cache
def _grammar() -> Lark:
    rules = files(__package__).joinpath("formula.lark").read_text(encoding="utf-8")
    return Lark(rules, parser="lalr", lexer="basic", start=["formula", "relations"])


def tree_of(source: Source, start: str) -> Node:
    tokens = scan(source)
    if not tokens:
        raise InputError("the formula is empty")
    end = span(tokens[-1])[1]
    parser = _grammar().parse_interactive(start=start)
    for index, each in enumerate([*tokens, token("$END", "", end, end)]):
        try:
            tree = parser.feed_token(each)
        except UnexpectedToken:
            raise _syntax_fault(source, tokens[index - 1] if index else None, each, start) from None
    _require_shallow(source, tree)
    for node in list(tree.find_data("bare")):
        _close_call_before_suffix(node)
    require_one_reading(source, tree)
    return tree


def _close_call_before_suffix(bare: Node) -> None:
    """floor(r)! is the factorial of floor(r), though the grammar gives r the suffix.

    Only log(n - 1)! is by custom the log of a factorial.
    """
    head, operand = bare.children
    suffixed, *raised = operand.children if kind_of(operand) == "power" else [operand]
    if kind_of(suffixed) != "suffixed" or kind_of(suffixed.children[0]) != "group":
        return
    group, suffix = suffixed.children
    if suffix != "!" or not head.children[0].startswith("log"):
        parts = [Tree("call", [head, group]), suffix]
        bare.data = "power" if raised else "suffixed"
        bare.children = [Tree("suffixed", parts), *raised] if raised else parts


def _syntax_fault(source: Source, before: Token | None, found: Token, start: str) -> InputError:
    typed, position = source.text[slice(*span(found))] or found, span(found)[0]
    if found.type == "RELATION" and start == "formula":
        return source.fault(f"a formula cannot hold {typed}: give one side only", position)
    if before is not None and before.type not in (*_LEAVES, "CLOSE", "POSTFIX"):
        after = source.text[slice(*span(before))]
        if before.type == "FUNCTION":
            return source.fault(f"{after} needs an argument in brackets", span(before)[0])
        position = span(before)[0] if found.type == "$END" else position
        return source.fault(f"expected a number, a name or a bracket after {after}", position)
    if start == "relations" and found.type in ("$END", "COMMA", "AND"):
        return source.fault("expected a whole relation, such as 2r > d", position)
    if found.type == "COMMA":
        return source.fault("unexpected comma: a decimal is written 0.5", position)
    if found.type == "$END":
        return source.fault("the formula ends too early", position)
    return source.fault(f"unexpected {typed}", position)


def _require_shallow(source: Source, tree: Node) -> None:
    pending = [(tree, 0)]
    while pending:
        node, depth = pending.pop()
        if depth > limits.MAX_NESTING:
            message = f"the formula is past the nesting limit of {limits.MAX_NESTING} levels"
            raise source.fault(message, span(node)[0])
        if isinstance(node, Tree):
            pending += [(child, depth + (node.data in _NESTING_RULES)) for child in node.children]


def value_of(source: Source, node: Node) -> sympy.Expr:
    if kind_of(node) == "NAME":
        return _name(source, node)
    if kind_of(node) in ("QUANTITY", "PART") and source.notation:
        return _quantity(source, source.notation, node)
    if kind_of(node) == "group" and len(node.children) > 3:
        message = "unexpected comma: only max and min take a list, and a decimal is written 0.5"
        raise source.fault(message, span(node.children[2])[0])
    operands = _operands(node)
    values = [value_of(source, operand) for operand in operands]
    try:
        return _combine(source, node, values)
    except InputError as error:
        zeros = [operand for operand, value in zip(operands, values, strict=True) if value == 0]
        raise source.fault(str(error), span(zeros[-1] if zeros else node)[0]) from None


def _operands(node: Node) -> list[Node]:
    """The children that have a value. For a function: its exponent, if any, then its arguments."""
    if not isinstance(node, Tree):
        return []
    children: list[Node] = node.children
    if node.data in ("call", "bare"):
        head, argument = children
        is_list = head.children[0] in _EXTREMES and node.data == "call"
        children = [*head.children, *(argument.children if is_list else [argument])]
    return [c for c in children if isinstance(c, Tree) or c.type in _LEAVES]


def _combine(source: Source, node: Node, values: list[sympy.Expr]) -> sympy.Expr:
    match kind_of(node):
        case "NUMBER":
            return _number(node)
        case "sum" | "signed":
            signs = node.children[1::2] if node.data == "sum" else node.children[:1]
            signs = ["+"] * (len(values) - len(signs)) + signs
            return limits.add(-v if s == "-" else v for s, v in zip(signs, values, strict=True))
        case "product":
            pairs = zip(["*", *node.children[1::2]], values, strict=True)
            inverse = sympy.S.NegativeOne
            return limits.multiply([limits.power(v, inverse) if s == "/" else v for s, v in pairs])
        case "run":
            return limits.multiply(values)
        case "suffixed" if node.children[1] == "+":
            return limits.apply(sympy.Max, [values[0], sympy.S.Zero])
        case "suffixed":
            return _counted(source, source.text[slice(*span(node))], values)
        case "fraction" if node.children[0] == "binom":
            return _counted(source, source.text[slice(*span(node))], values)
        case "fraction":
            return limits.divide(*values)
        case "power":
            return limits.power(*values)
        case "root":
            order = values[0] if len(values) == 2 else sympy.Integer(2)
            return limits.power(values[-1], limits.divide(sympy.S.One, order))
        case "lattice":
            return limits.apply(_EXTREMES[node.children[1]], values)
        case "group":
            rounding = _ROUNDINGS.get(node.children[0])
            return limits.apply(rounding, values) if rounding else values[0]
    name, *raised = node.children[0].children
    if name.startswith("order:"):
        return _order(source, node, values[-1])
    arguments = values[1:] if raised else values
    if name == "Gamma":
        typed = f"Gamma{source.text[slice(*span(node.children[1]))]}"
        called = _counted(source, typed if source.is_plain else f"\\{typed}", [arguments[0] - 1])
    else:
        called = _call(source, name, arguments)
    if not raised:
        return called
    return limits.power(called, -values[0] if raised[1] == "-" else values[0])


def _call(source: Source, name: str, arguments: list[sympy.Expr]) -> sympy.Expr:
    function, _, base = name.partition("_")
    if function in _FURTHER:
        return limits.apply_further(_FURTHER[function], arguments[0])
    if function in _ROOTS:
        return limits.power(arguments[0], _ROOTS[function])
    if function in _EXTREMES:
        if len(arguments) < 2:
            raise InputError(f"{function} needs two or more arguments, as in {function}(a, b)")
        return limits.apply(_EXTREMES[function], arguments)
    if base:
        if not (base.isdigit() or base.isalpha()):
            raise InputError("the base of a log is a whole number or a name")
        arguments = [*arguments, _number(base) if base.isdigit() else _name(source, base)]
    return limits.apply({"log": sympy.log, "exp": sympy.exp, **_ROUNDINGS}[function], arguments)


def _name(source: Source, name: str) -> sympy.Expr:
    is_constant = name in _CONSTANTS and name not in source.known
    return _CONSTANTS[name] if is_constant else sympy.Symbol(str(name))


def _number(digits: str) -> sympy.Expr:
    exponent = digits.lower().partition("e")[2]
    if exponent and abs(int(exponent)) > 2 * limits.MAX_DIGITS:
        raise InputError(limits.TOO_LARGE)
    exact = Fraction(digits)
    return limits.add([sympy.Rational(exact.numerator, exact.denominator)])


def _quantity(source: Source, notation: Notation, node: Token) -> sympy.Expr:
    """A quantity or a part: what `let` says, or its estimate, or else one opaque symbol."""
    typed = str(node)
    if notation.is_given(typed):
        identity = opaque.identity(typed)
        notation.lets_used.add(identity)
        lets, notation.lets = notation.lets, {}
        try:
            value = formula_in(notation.source(lets[identity][1], source.known, source.varying))
        finally:
            notation.lets = lets
        notation.notes.append((shown(typed), " is given as ", notation.resolved(value)[0], "."))
        return value
    if node.type == "PART" and (operator := extents.big_operator(typed, 0)):
        if source.depth >= MAX_OPERATOR_NESTING:
            message = f"sums and the like are past the nesting limit of {MAX_OPERATOR_NESTING}"
            raise source.fault(message, span(node)[0])
        inner = replace(source, text=typed, was_latex=not source.is_plain, depth=source.depth + 1)
        if stand_in := _big_operator(inner, notation, operator):
            return notation.stand_in(stand_in)
    try:
        quantity = notation.quantity(typed, is_compound=node.type == "PART")
        require_constant(quantity, source.varying)
    except InputError as error:
        raise source.fault(str(error), span(node)[0]) from None
    return quantity


def require_constant(quantity: opaque.Quantity, varying: frozenset[str]) -> None:
    if quantity.name not in varying and (held := varying & opaque.names_held(quantity.typed)):
        raise InputError(
            f"{quantity.typed} holds {min(held)}, so it is not a constant: say what it is with "
            "`let`, as TYPED=FORMULA"
        )


def _big_operator(
    source: Source, notation: Notation, operator: extents.BigOperator
) -> StandIn | None:
    lower, upper = (
        source.text[slice(*at)] if at else "" for at in (operator.lower, operator.upper)
    )
    body = source.text[slice(*operator.body)]
    if operator.name in ("inf", "min") and not upper:
        return _infimum(source, notation, lower, body)
    if operator.name == "sum" and not operator.has_several_terms:
        extent, estimator = ranges.of_sum(lower, upper), sums.of_sum
    elif operator.name == "int" and (differential := _DIFFERENTIAL.search(body)):
        extent, estimator = (differential[1], lower, upper), sums.of_integral
        before, after = body[: differential.start()], body[differential.end() :]
        body = before + ("1" if re.search(r"(?:\A|\{)\s*\Z", before) else "") + after
    else:
        return None
    with suppress(InputError):  # what we can't sum is an opaque quantity
        if not extent or not (index := _variable(source, extent[0])):
            return None
        low, high = (notation.plain(_end(source, end)) for end in extent[1:])
        summand, inner = notation.resolved(_with_variables(source, body, [index]))
        is_simple = all(s.kind == "sum" and s.estimate and not s.estimate.provided for s in inner)
        if _is_an_index(index, summand) or not (is_simple or not summand.has(index)):
            return None
        if estimate := estimator(summand, index, low, high, notation.values):
            notation.absorbed |= summand.free_symbols & notation.values.keys()
            inexact = (s for s in inner if not s.is_exact)
            return StandIn(source.text, "sum", estimate, inner=tuple(inexact))
    return None


def _infimum(source: Source, notation: Notation, subscript: str, body: str) -> StandIn | None:
    """None unless it is over numbers that the body holds as ordinary names."""
    domain = ranges.of_infimum(subscript)
    found = [_variable(source, name) for name in domain.names] if domain else [None]
    variables = [variable for variable in found if variable is not None]
    if not domain or len(variables) < len(found):
        return None
    try:
        free = replace(source, varying=frozenset())
        loose = notation.resolved(_with_variables(free, body, variables, vary=False))[0]
        if any(not loose.has(x) or _is_an_index(x, loose) for x in variables):
            return None
    except InputError:
        pass  # reading it in earnest gives the better message
    value, inner = notation.resolved(_with_variables(source, body, variables))
    conditions = [
        (
            notation.plain(_with_variables(source, low, variables)),
            "<=",
            notation.plain(_with_variables(source, high, variables)),
        )
        for low, high in domain.inequalities
    ]
    estimate = sums.Estimate(value, not domain.is_whole, tuple(conditions))
    return StandIn(source.text, "inf", estimate, variables=tuple(variables), inner=tuple(inner))


def _variable(source: Source, text: str) -> sympy.Symbol | None:
    with suppress(InputError):
        value = formula_in(replace(source, text=text, known=source.known | {text.strip()}))
        return value if value.is_Symbol and not value.is_Dummy else None
    return None


def _end(source: Source, text: str) -> sympy.Expr:
    is_infinite = re.fullmatch(r"\s*\+?\s*(?:\\infty|∞)\s*", text)
    return sympy.oo if is_infinite else formula_in(replace(source, text=text))


def _with_variables(
    source: Source, text: str, variables: list[sympy.Symbol], vary: bool = True
) -> sympy.Expr:
    names = {variable.name for variable in variables}
    varying = source.varying | names if vary else source.varying
    return formula_in(replace(source, text=text, known=source.known | names, varying=varying))


def _is_an_index(variable: sympy.Symbol, formula: sympy.Expr) -> bool:
    """Whether a name such as eta_t or a_ij has the variable in its subscript."""
    plain = (s for s in formula.free_symbols if not isinstance(s, opaque.Quantity))
    indices = {index for symbol in plain for index in symbol.name.split("_")[1:]}
    letters = indices - spelling.FUNCTIONS.keys() - spelling.LETTER_OF_WORD.keys()
    return variable.name in indices or any(variable.name in index for index in letters)


def _counted(source: Source, typed: str, values: list[sympy.Expr]) -> sympy.Expr:
    """A binomial, or a factorial. Stirling's formula is for a factorial whose argument varies."""
    notation = source.notation or Notation()
    arguments = [*map(notation.plain, values)]
    if len(values) == 2:
        binomial = partial(sums.of_binomial, arguments[0], arguments[1])
        return notation.stand_in(StandIn(typed, "sum", binomial(False), partial(binomial, True)))
    estimate = partial(sums.of_factorial, arguments[0])
    value = limits.apply(sympy.factorial, arguments)
    settled = limits.substitute(arguments[0], notation.values)
    moving = [x for x in settled.free_symbols if x.name in source.varying]
    may_shrink = moving and (notation.has_other_limit or not settled.is_polynomial(*moving))
    if settled.is_number or (may_shrink and not notation.all_vary):
        return value
    is_estimated = (moving or notation.all_vary) and not notation.keeps_factorials
    order = estimate(False) if is_estimated else None
    return notation.stand_in(StandIn(typed, "sum", order, partial(estimate, True), value=value))


def _order(source: Source, node: Node, value: sympy.Expr) -> sympy.Expr:
    notation, sign = source.notation or Notation(), node.children[0].children[0]
    value, inner = notation.resolved(value)
    typed, kind = source.text[slice(*span(node))], sign.removeprefix("order:")
    if len(node.children[0].children) > 1:
        raise InputError("an O sign takes no exponent")
    return notation.stand_in(StandIn(typed, kind, sums.Estimate(value), inner=tuple(inner)))
