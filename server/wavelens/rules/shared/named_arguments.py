"""An intrinsic call's arguments, by the catalogue's names for them."""

from wavelens.amdgpu.calls import intrinsic_of
from wavelens.amdgpu.catalogue import parameters_of
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Call, Operand
from wavelens.rules.rewriting.rewriter import Source

_VOLATILE = 1 << 31


class NamedArguments(dict[str, Operand]):
    def __init__(self, call: Call) -> None:
        self.intrinsic = intrinsic_of(call) or ""
        arguments = call.arguments
        parameters = parameters_of(self.intrinsic, len(arguments))
        super().__init__(
            (parameter.name or str(parameter.index), argument)
            for parameter, argument in zip(parameters, arguments, strict=False)
        )

    def constant(self, name: str) -> int | None:
        """An integer argument's unsigned value. None if it is absent or not a constant."""
        value = self[name].value if name in self else None
        return value.value if isinstance(value, IntConstant) else None

    def changed(self, **changes: Source | None) -> list[Source]:
        """All the arguments in order, with some replaced, or left out where the change is None."""
        sources = (changes.get(name, argument) for name, argument in self.items())
        return [source for source in sources if source is not None]

    @property
    def may_be_volatile(self) -> bool:
        policy = self.constant("cachepolicy")
        return "cachepolicy" in self and (policy is None or bool(policy & _VOLATILE))
