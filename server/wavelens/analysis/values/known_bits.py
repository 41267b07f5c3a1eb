"""The bits of each integer that are always 0 or always 1."""

from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import Launch, launch_of
from wavelens.analysis.values.bit_formulas import formula_of, width_of
from wavelens.analysis.values.bits import KnownBits
from wavelens.analysis.values.solver import Formula, Solver
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Local
from wavelens.ir.values import Value


class KnownBitsAnalysis:
    def __init__(self, facts: Facts) -> None:
        self._solver = Solver(_BitsDomain(facts.get(launch_of)))

    def of(self, value: Value) -> KnownBits | None:
        """None unless it is a scalar integer. If nothing is known of one, the result `is_unknown`."""
        return self._solver.of(value) if width_of(value) else None


class _BitsDomain:
    def __init__(self, launch: Launch) -> None:
        self._launch = launch

    def formula(self, value: Local) -> Formula[KnownBits]:
        return formula_of(value, self._launch)

    def of_constant(self, value: Value) -> KnownBits:
        width = width_of(value)
        return KnownBits.exactly(width, value.value) if isinstance(value, IntConstant) else KnownBits(width)

    def unknown(self, value: Local) -> KnownBits:
        return KnownBits(width_of(value))

    def merge(self, first: KnownBits, second: KnownBits) -> KnownBits:
        return first.either(second)
