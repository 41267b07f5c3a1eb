"""An intrinsic call's arguments, by the catalogue's names for them."""

from wavelens.amdgpu.calls import intrinsic_of
from wavelens.amdgpu.catalogue import parameters_of
from wavelens.amdgpu.processors import Processor
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Call, Operand
from wavelens.rewrite.rewriter import Source

_VOLATILE = 1 << 31
_SWIZZLED, _SWIZZLED_FROM_GFX12 = 1 << 3, 1 << 6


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

    def may_be_swizzled(self, processor: Processor | None) -> bool:
        """Whether the cache policy of a vector buffer access says that lanes' elements are interleaved."""
        bits = _SWIZZLED | _SWIZZLED_FROM_GFX12
        if processor:
            bits = _SWIZZLED_FROM_GFX12 if processor.major >= 12 else _SWIZZLED
        return bool((self.constant("cachepolicy") or 0) & bits)

    @property
    def may_be_volatile(self) -> bool:
        policy = self.constant("cachepolicy")
        return "cachepolicy" in self and (policy is None or bool(policy & _VOLATILE))
