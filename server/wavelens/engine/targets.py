"""The targets of a file's functions, each worked out once for all that say the same of themselves."""

from wavelens.amdgpu.target import Claim, Origin, Target, claim_of_attributes, resolve_target
from wavelens.engine.lit_test import LitTest, TestedTarget
from wavelens.ir.function import Function
from wavelens.ir.scope import Scope

_NO_ATTRIBUTES = Claim(Origin.ATTRIBUTE)


class Targets:
    """With no function, an answer is for the segment as a whole."""

    def __init__(self, claims: list[Claim]) -> None:
        """`claims` are those of the file's comments and of the settings."""
        self._claims = claims
        self._own: dict[tuple[Claim, str | None], Target] = {}
        self._tested: dict[tuple[Claim, str | None, str | None], list[TestedTarget]] = {}

    def own(self, scope: Scope, function: Function | None) -> Target:
        key = attributes, triple = _claim_of(function), scope.triple
        target = self._own.get(key)
        if target is None:
            target = self._own[key] = resolve_target([attributes, *self._claims], triple)
        return target

    def tested(self, test: LitTest, scope: Scope, function: Function | None) -> list[TestedTarget]:
        """Those of the test's RUN lines."""
        key = attributes, triple, part = _claim_of(function), scope.triple, scope.module.name
        if key not in self._tested:
            self._tested[key] = test.targets([attributes, *self._claims], triple, part)
        return self._tested[key]


def _claim_of(function: Function | None) -> Claim:
    return claim_of_attributes(function.attributes.strings) if function else _NO_ATTRIBUTES
