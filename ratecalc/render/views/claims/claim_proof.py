"""Writes the checked proof of a claim as a lemma that a referee can follow."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import permutations

import sympy

from ratecalc.orders.algebra.assumptions import Relation
from ratecalc.orders.algebra.factored_constants import of_scalar, product
from ratecalc.orders.algebra.powers import UNIT, Powers
from ratecalc.orders.algebra.scalars import Scalar, as_expression, sign_at_sample
from ratecalc.orders.claims.decision import CheckedProof, Holds, with_positive_sides
from ratecalc.orders.claims.finding import Finding, Obligation
from ratecalc.orders.proof.claim_certificate import (
    Cases,
    ClaimProof,
    LogLemma,
    Product,
    Termwise,
    Weights,
)
from ratecalc.orders.proof.claim_checker import (
    alternatives,
    conclusion,
    multiplied_out,
    product_bound,
)
from ratecalc.orders.proof.quantities import Quantities, number
from ratecalc.orders.proof.uniform_certificate import is_number, numbers_in
from ratecalc.orders.uniform.notation import shown
from ratecalc.render.document import Block, Line, Math, Proof, Tabular, Theorem, listed, math
from ratecalc.render.prose import condition, relation, settings
from ratecalc.render.views.bounds import uniform
from ratecalc.render.views.bounds.lemma import Question
from ratecalc.render.views.bounds.proof_text import Text, joined, times

_REASONS: dict[str, Line] = {
    "assumed": "assumed",
    "part": "a part of a sum",
    "extreme": "by definition",
    "rounding": "by rounding",
    "above one": "its logarithm is positive",
}
_LONGEST_UNNAMED = 26
"""In characters of plain text. A longer sum, maximum or log is given a name."""
_Known = dict[Powers, Line]
"""Each fact in hand, and why it is true."""


def proof(finding: Finding) -> list[Block]:
    """For a claim that holds: the lemma on its minimum, if it is tuned, and then its own."""
    if finding.growth:
        from . import growth_proof

        return growth_proof.proof(finding)
    blocks: list[Block] = []
    if finding.problem:
        question = Question(finding.problem, finding.setting.assumed, finding.conventions)
        arising = [need.case for need, holds in finding.proofs if holds.constant != 0]
        blocks += uniform.lemmas(
            [case for case in finding.tuning if case in arising and case.terms], question
        )
    text, last = Text(), None
    wholes = [need.whole for need, _ in finding.proofs]
    split = [whole for whole in wholes if wholes.count(whole) > 1]
    for need, holds in finding.proofs:
        if need.whole != last:
            _introduce(text, finding, need, holds)
        if need.whole in split:
            text.paragraph("Suppose that ", listed(map(_number_last, need.signs)), ".")
        _prove(text, need, holds)
        last = need.whole
    if "~" in finding.link.operator and split:
        text.paragraph("Where a logarithm or a difference is 0, the claim follows by continuity.")
    return [*blocks, Theorem(_statement(finding), "Lemma"), Proof(text.blocks)]


def _number_last(sign: Relation) -> Math:
    left, operator, right = sign
    turned = operator.translate(str.maketrans("<>", "><"))
    return relation((right, turned, left) if left.is_number else sign)


def _statement(finding: Finding) -> list[Block]:
    link, setting, text = finding.link, finding.setting, Text()
    chosen = setting.chosen or {}
    symbols = {s for need, _ in finding.proofs for s in (need.whole or need.claim).symbols}
    symbols = symbols.union(link.left.free_symbols).difference(setting.tuned, chosen)
    given = [*map(relation, setting.assumed), *(math(c, ">", 0) for c in finding.conventions)]
    limits = listed(relation(constraint.relation) for constraint in setting.constraints)
    if symbols:
        letters = listed(map(math, sorted(symbols, key=str)))
        text.add("Let ", letters, " be positive", [", with ", *listed(given)] * bool(given), ".")
    if chosen:
        text.add("Put ", listed(settings(chosen)), ".")
    left = math(link.left)
    if finding.problem:
        variables = listed(map(math, setting.tuned))
        text.add(
            "Take the infimum over positive ", variables, [" with ", *limits] * bool(limits), "."
        )
        left = Math(f"inf({left.text})", rf"\inf\left({left.latex}\right)")
    text.add("Then", [" ", *limits, ", and"] if limits and not finding.problem else "")
    constant = finding.constant()
    if (
        link.operator == "<~"
        and constant is not None
        and constant.is_number
        and not link.up_to_logs
    ):
        text.state([math(left, "<=", _multiple(constant, link.right))], display=True)
        return text.blocks
    constants = [c for c in (constant, finding.constant("converse")) if c is not None]
    held = listed(map(math, sorted(sympy.Add(*constants).free_symbols, key=str)))
    notes: list[Line] = [["with a constant that depends only on ", *held]] if held else []
    notes += ["up to logarithmic factors"] * link.up_to_logs
    text.state([math(left, link.operator, link.right)], "," if notes else ".", display=True)
    text.add(*([listed(notes), "."] if notes else []))
    return text.blocks


def _multiple(constant: sympy.Expr, side: sympy.Expr) -> Math:
    if constant.is_Integer and constant < 10**4 and not side.is_Add:
        return math(product(constant, side))
    formula = math(side) if constant == 1 else _bracketed(side)
    if constant.is_number:
        return times(constant, formula)
    return math(_bracketed(constant), "*", formula)


def _bracketed(factor: sympy.Expr) -> Math:
    formula = math(factor)
    return Math(f"({formula.text})", rf"\left({formula.latex}\right)") if factor.is_Add else formula


def _introduce(text: Text, finding: Finding, need: Obligation, holds: Holds) -> None:
    """Say which inequality comes next, unless it is plainly the lemma's own."""
    whole, case = need.whole or need.claim, need.case
    goal = math(whole.left, "<=" if whole.is_exact else "<~", whole.right)
    text.paragraph()
    if case and (where := whole.assumed[len(finding.setting.assumed) :]):
        text.add("Consider the case ", listed(map(relation, where)), " of the minimum.")
    if need.role == "feasible" or (holds.constant == 0 and not need.signs):
        return
    if need.role == "constraint":
        text.add("The choice meets its constraint if")
    elif case and case.outcome == "no minimiser":
        text.add("The left side can be made as small as one likes, so we need only")
    elif case:
        factor = [] if need.factor == 1 or not need.factor.is_number else [math(need.factor)]
        cost: Line = [", at the cost of a factor of ", *factor, ","] if factor else []
        text.add("By the lemma above it is enough", cost, " to show that")
    elif finding.setting.chosen or finding.link.up_to_logs or finding.link.operator in "~=":
        text.add("Conversely, we show that" if need.role == "converse" else "We show that")
    else:
        return
    text.state([goal], display=True)


def _prove(text: Text, need: Obligation, holds: Holds) -> None:
    claim, whole = need.claim, need.whole or need.claim
    claim = with_positive_sides(claim) if claim.is_exact else claim
    if not holds.proofs:
        return text.add("No exponents meet these conditions.")
    if holds.constant != 0 and claim.left == 0:
        return text.add("The claim is then plain from the signs of its terms.")
    if holds.constant != 0 and (claim.left, claim.right) != (whole.left, whole.right):
        text.add("The claim then reads" if need.signs else "The claim is the same as")
        operator = "<" if claim.is_strict else "<=" if claim.is_exact else "<~"
        text.state([math(claim.left, operator, claim.right)])
    for checked in holds.proofs:
        if holds.proofs[1:]:
            text.paragraph("Take exponents with ", condition(checked.when), ".")
        _RegimeWriter(text, checked, replace(need, claim=claim)).write()
    return None


class _RegimeWriter:
    """Writes the proof for one regime. A long quantity is written out once and given a name."""

    def __init__(self, text: Text, checked: CheckedProof, need: Obligation) -> None:
        self.text, self.claim, self.checked = text, need.claim, checked
        self.quantities, self.steps = checked.quantities, 0
        taken = {symbol.name.partition("_")[0] for symbol in (need.whole or need.claim).symbols}
        letter = next(name for name in ("S", "Q", "Z", "W", "Y", "SS") if name not in taken)
        self.y = sympy.Symbol(next(n for n in ("y", "z", "u", "v", "xi", "yy") if n not in taken))
        used = set(checked.goal).union(*_used(checked.proof))
        defined = dict.fromkeys([*self.quantities.alternatives, *self.quantities.logs])
        long = [q for q in defined if q in used and len(math(q).text) > _LONGEST_UNNAMED]
        self.names = {
            quantity: sympy.Symbol(f"{letter}_{index}" if long[1:] else letter)
            for index, quantity in enumerate(sorted(long, key=sympy.count_ops), 1)
        }
        self.larger = dict(_larger_sides(self.quantities))

    def write(self) -> None:
        if self.names:
            self.text.add("Write")
            self.text.state(
                math(name, "=", quantity.func(*map(self._named, quantity.args)))
                for quantity, name in self.names.items()
            )
        known = {fact: _REASONS.get(reason, "") for fact, reason in self.quantities.facts.items()}
        tangent = math(sympy.log(self.y), "<=", self.y - 1)
        for fact, y in self.quantities.tangents.items():
            if self.quantities.facts[fact] == "tangent":
                known[fact] = ["by ", tangent, " at ", self._at(y)]
        self._node(self.checked.proof, known, "")

    def _named(self, formula: sympy.Expr) -> sympy.Expr:
        return formula.xreplace(self.names)

    def _shown(self, monomial: Powers) -> Math:
        return math(shown(monomial, {base: self._named(base) for base in monomial}))

    def _fact(self, fact: Powers) -> Math:
        """As its definition has it, or else with no negative power and its numbers on the right."""
        numbers = numbers_in(fact)
        rest = fact / numbers
        top = rest.only([base for base, power in rest.items() if sign_at_sample(power) > 0])
        small = fact * self.larger[fact] if fact in self.larger else top or numbers
        operator = "<" if self.claim.is_strict and fact in self.quantities.strict else "<="
        return math(self._shown(small), operator, self._shown(small / fact))

    def _node(self, node: ClaimProof, above: _Known, label: str) -> None:
        known = dict(above)
        for lemma in node.lemmas:
            fact = conclusion(lemma, self.quantities, known)
            self.steps += 1
            self.text.paragraph(f"Step {self.steps}.")
            self._lemma(lemma, known)
            self.text.state([self._fact(fact)])
            known[fact] = f"step {self.steps}"
        if node.lemmas:
            if isinstance(node.ending, Product) and self._is_claim(node.ending, fact):
                return self.text.add("This is what is needed.")
            self.text.paragraph()
        if isinstance(node.ending, Cases):
            self._cases(node.ending, known, label)
        elif isinstance(node.ending, Termwise):
            self._termwise(node.ending, known)
        else:
            self._product(node.ending, known)
        return None

    def _is_claim(self, ending: Product, fact: Powers) -> bool:
        """Whether the proof ends with one fact, which is the claim but for a number."""
        is_alone = ending.weights == {fact: 1} and not ending.is_absurd
        return is_alone and all(map(is_number, self.checked.goal / fact))

    def _derive(self, weights: Weights, known: _Known) -> None:
        """The facts and their powers, in a sentence that the product of them all will end."""
        text, items = self.text, list(weights.items())
        if not items:
            text.add("Plainly")
        elif len(items) == 1:
            ((fact, weight),) = items
            raised: Line = [] if weight == 1 else [", raised to the power ", _scalar(weight), ","]
            text.add("From ", self._fact(fact), " (", known[fact], ")", raised, " we get")
        else:
            text.add("Multiply these inequalities, each raised to its power:")
            rows = [[self._fact(fact), _scalar(weight), known[fact]] for fact, weight in items]
            text.insert(Tabular(rows, header=["inequality", "power", "reason"]))
            text.add("This gives")

    def _premise(self, weights: Weights, known: _Known) -> None:
        """The product of the facts, as a sentence."""
        if list(weights.values()) == [1]:
            ((fact, _),) = weights.items()
            return self.text.add("We have ", self._fact(fact), " (", known[fact], ").")
        if weights:
            self._derive(weights, known)
            self.text.state([self._fact(Powers.product(f**w for f, w in weights.items()))])
        return None

    def _lemma(self, lemma: LogLemma, known: _Known) -> None:
        text, logs = self.text, self.quantities.logs
        own = logs[lemma.about]
        if lemma.rule == "below a power":
            rule = math(2 * sympy.log(self.y), "<=", self.y)
            text.add("As ", rule, ", at ", self._at(own.large**lemma.power), " we get")
            return
        self._premise(lemma.premise, known)
        if lemma.rule == "exponentiate":
            small = logs[lemma.other].small if lemma.other else UNIT
            scaled = self._shown(of_scalar(lemma.power) * small)
            text.add("Exponentiating ", math(self._shown(own.small), "<=", scaled), " gives")
        elif lemma.other is None:
            text.add("Taking logarithms gives")
        else:
            self._take_logs(lemma, known)

    def _take_logs(self, lemma: LogLemma, known: _Known) -> None:
        text, own, other = (
            self.text,
            *map(self.quantities.logs.__getitem__, (lemma.about, lemma.other)),
        )
        power = other.large**lemma.power
        bound = product_bound(Product(lemma.premise), own.large / power, self.quantities, known)
        if bound.is_at_most_one:
            text.add("So ", math(self._shown(own.large), "<=", self._shown(power)), ", and")
            return text.add("taking logarithms gives")
        terms = [self._shown(of_scalar(lemma.power) * other.small)] if lemma.power != 0 else []
        logged = joined([*terms, math(sympy.log(bound.constant, evaluate=False))], "+")
        text.add("Taking logarithms, ", math(self._shown(own.small), "<=", logged), ".")
        self._premise(lemma.floor or {}, known)
        if bound.constant.is_number:
            return text.add("So the constant is absorbed:")
        return text.add("As a constant is at least its logarithm, this one is absorbed:")

    def _at(self, value: Powers) -> Math:
        return math(self.y, "=", self._shown(value))

    def _product(self, ending: Product, known: _Known) -> None:
        constant = product_bound(ending, self.checked.goal, self.quantities, known).constant
        stated = next((fact for fact in ending.weights if self._is_claim(ending, fact)), None)
        if stated is None:
            self._derive(ending.weights, known)
        if ending.is_absurd:
            self.text.state([math(1, "<" if constant == 1 else "<=", constant)], ",")
            return self.text.add("so this case does not arise.")
        left, right = map(self._named, (self.claim.left, self.claim.right))
        is_strict = self.claim.is_strict and constant == 1
        goal = math(left, "<" if is_strict else "<=", _multiple(constant, right))
        if stated is None:
            return self.text.state([goal])
        return self.text.add("We have ", goal, " (", known[stated], ").")

    def _termwise(self, ending: Termwise, known: _Known) -> None:
        left, right = multiplied_out(self.checked.goal, self.quantities)
        sums = [joined(map(self._shown, side), "+") if side else math(0) for side in (left, right)]
        self.text.add("With roots and denominators cleared and like terms collected, the claim is")
        claim = math(sums[0], "<" if self.claim.is_strict else "<=", sums[1])
        self.text.state([claim], "." if left else ",")
        self.text.add("" if left else "which is plain.")
        for term, cover in ending.covers.items():
            portions = ending.portions[term]
            paid = [self._shown(row * _number(portions[row])) for row in cover.shares]
            self.text.paragraph()
            self._premise(cover.facts, known)
            if len(paid) > 1:
                weights = listed(map(_scalar, cover.shares.values()))
                self.text.add("By weighted AM-GM, with the weights ", weights, ",")
            else:
                self.text.add("Hence" if cover.facts else "Plainly")
            self.text.state([math(self._shown(term), "<=", joined(paid, "+"))])
        if len(left) > 1 or (left and self.claim.is_strict):
            how = "less than" if self.claim.is_strict else "at most"
            self.text.paragraph(f"In all, this uses {how} the right side of the claim.")

    def _cases(self, ending: Cases, known: _Known, label: str) -> None:
        on, cases = ending.on, alternatives(ending.on, self.quantities)
        if isinstance(on, Powers):
            self.text.add("There are two cases.")
        elif on in self.quantities.sums:
            parts = self.quantities.sums[on]
            if parts[1][0] > 0:
                self.text.add("Take cases on the largest term of ", math(self._named(on)), ".")
            else:
                pair = listed(map(self._shown, (Powers.of(on), parts[1][1])))
                self.text.add("Take cases on the larger of ", pair, ", whose sum is")
                self.text.add(self._shown(parts[0][1]), ".")
        else:
            self.text.add("Take cases on the value of ", math(self._named(on)), ".")
        for index, (case, part) in enumerate(zip(cases, ending.proofs, strict=True), 1):
            name = f"{label}{index}"
            shown_facts = [fact for fact in case if fact == case[0] or fact in _used(part)]
            self.text.paragraph(f"Case {name}: ", listed(map(self._fact, shown_facts)), ".")
            self._node(part, {**dict.fromkeys(case, f"case {name}"), **known}, f"{name}.")


def _larger_sides(quantities: Quantities) -> Iterator[tuple[Powers, Powers]]:
    """Each fact that comes of a sum or a maximum, and the side that it shows to be the larger."""
    for quantity, cases in quantities.alternatives.items():
        whole, terms = Powers.of(quantity), quantities.sums.get(quantity)
        parts = (
            [*map(quantities.monomial, quantity.args)] if terms is None else [p for _, p in terms]
        )
        if terms and terms[-1][0] < 0:
            whole, parts = parts[0], [whole, parts[1]]
        for small, large in permutations([whole, *parts], 2):
            yield small / large, large
        yield from ((case[0], whole / case[0]) for case in cases if terms)


def _used(node: ClaimProof) -> set[Powers]:
    """The facts that a proof rests on, and the logs that its lemmas are about."""
    ending = node.ending
    found = {Powers.of(lemma.about) for lemma in node.lemmas}
    found.update(fact for lemma in node.lemmas for fact in (*lemma.premise, *(lemma.floor or ())))
    if isinstance(ending, Cases):
        return found.union(*map(_used, ending.proofs))
    if isinstance(ending, Termwise):
        return found.union(*(cover.facts for cover in ending.covers.values()))
    return found.union(ending.weights)


def _scalar(weight: Scalar) -> Math:
    formula = math(as_expression(weight))
    return Math(formula.text, formula.text) if isinstance(weight, Fraction) else formula


def _number(portion: Fraction) -> Powers:
    return number(sympy.Rational(portion))
