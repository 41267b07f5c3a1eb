"""Small functions that each call one intrinsic, for llc to compile or refuse."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from scripts.catalogue.overloads import overloads_to_try
from wavelens.amdgpu.catalogue import Parameter, lookup, mangled_name
from wavelens.amdgpu.catalogue.entries import PROBED_LLVM

_NEEDS_A_SHADER = re.compile(
    r"(exp|interp|init|kill|lds\.(direct|param)|live|ps|wqm|implicit\.buffer|ds\.ordered)(\.|$)"
)
# Immediates for which 0 is not a fair try.
_IMMEDIATES = {"dmask": 1, "size": 4, "enable": 15, "format": 22, "message": 1, "barrier": -1, "dpp_ctrl": 1}
_IMMEDIATES_BY_INTRINSIC = {
    "icmp": [{"predicate": 32}],
    "fcmp": [{"predicate": 1}],
    "s.sendmsg.rtn": [{"message": 128}],
    "ds.ordered.add": [{}, {"index": 1 << 24}],
    "ds.ordered.swap": [{}, {"index": 1 << 24}],
}


@dataclass(frozen=True)
class Probe:
    base: str
    result: str
    types: tuple[str, ...]
    constants: tuple[str | None, ...]
    uses_result: bool = True

    @property
    def is_shader(self) -> bool:
        return bool(_NEEDS_A_SHADER.match(self.base))

    @property
    def triple(self) -> str:
        return "amdgcn-amd-amdpal" if self.is_shader else "amdgcn-amd-amdhsa"

    def function(self, name: str, divergent: int | None = None) -> str:
        """A function whose arguments are uniform, but for the one at `divergent`."""
        indices = [index for index, constant in enumerate(self.constants) if constant is None]
        passing = " inreg" * self.is_shader
        parameters = [f"{self.types[index]}{passing} %a{index}" for index in indices if index != divergent]
        arguments = [
            f"{type_} {constant or f'%a{index}'}"
            for index, (type_, constant) in enumerate(zip(self.types, self.constants, strict=True))
        ]
        call = (
            f"call {self.result} @{mangled_name(self.base, self.result, self.types)}({', '.join(arguments)})"
        )
        body = [call]
        if self.result != "void" and self.uses_result:
            body = [f"%r = {call}", f"store volatile {self.result} %r, ptr addrspace(1) null"]
        if divergent is not None:
            body.insert(0, f"%a{divergent} = load volatile {self.types[divergent]}, ptr addrspace(5) poison")
        convention = "amdgpu_ps" if self.is_shader else "amdgpu_kernel"
        lines = [f"define {convention} void @{name}({', '.join(parameters)}) {{", *body, "ret void", "}\n"]
        return "\n".join(lines)


def probes_of(base: str) -> Iterator[Probe]:
    """Calls of LLVM 22's form. A processor has the intrinsic if any of them compiles."""
    intrinsic = lookup(base)
    signature = intrinsic and intrinsic.signature(llvm_version=PROBED_LLVM)
    if not signature or signature.is_variadic or PROBED_LLVM not in signature.versions:
        return
    # gfx908 has these only without a result.
    uses = (True, False) if base.endswith("buffer.atomic.fadd") else (True,)
    for overloads in overloads_to_try(base, signature):
        patterns = [signature.result, *(parameter.type for parameter in signature.parameters)]
        result, *types = [_instantiate(pattern, overloads) for pattern in patterns]
        for immediates in _IMMEDIATES_BY_INTRINSIC.get(base, [{}]):
            constants = tuple(_constant(each, _IMMEDIATES | immediates) for each in signature.parameters)
            yield from (Probe(base, result, tuple(types), constants, uses_result) for uses_result in uses)


def _instantiate(pattern: str, overloads: list[str]) -> str:
    return re.sub(r"\$(\d)", lambda match: overloads[int(match[1])], pattern)


def _constant(parameter: Parameter, immediates: dict[str, int]) -> str | None:
    if parameter.type == "metadata":
        return '!{!"agent"}'
    return str(immediates.get(parameter.name or "", 0)) if parameter.is_immediate else None
