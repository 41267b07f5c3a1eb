"""Small functions that each call one intrinsic, for llc to compile or refuse."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from scripts.catalogue.overloads import forms_to_try, overloads_to_try
from wavelens.amdgpu.catalogue import Parameter, Signature, lookup, mangled_name
from wavelens.amdgpu.catalogue.entries import PROBED_LLVM
from wavelens.amdgpu.catalogue.forms import immediate_form, types_form
from wavelens.amdgpu.catalogue.notation import read_type
from wavelens.syntax.types import METADATA, VOID, Type

HSA, PAL = "amdgcn-amd-amdhsa", "amdgcn-amd-amdpal"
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
_VALUES_TO_TRY = {"size": (0, 1, 2, 3, 4, 6, 8, 12, 16, 32, 64), "strategy": range(6), "byte": range(5)}


@dataclass(frozen=True)
class Probe:
    base: str
    result: Type
    types: tuple[Type, ...]
    constants: tuple[str | None, ...]
    uses_result: bool = True

    @property
    def is_shader(self) -> bool:
        return bool(_NEEDS_A_SHADER.match(self.base))

    @property
    def triple(self) -> str:
        return PAL if self.is_shader else HSA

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
        if self.result is not VOID and self.uses_result:
            body = [f"%r = {call}", f"store volatile {self.result} %r, ptr addrspace(1) null"]
        if divergent is not None:
            body.insert(0, f"%a{divergent} = load volatile {self.types[divergent]}, ptr addrspace(5) poison")
        convention = "amdgpu_ps" if self.is_shader else "amdgpu_kernel"
        lines = [f"define {convention} void @{name}({', '.join(parameters)}) {{", *body, "ret void", "}\n"]
        return "\n".join(lines)


def probes_of(base: str) -> Iterator[Probe]:
    """Calls of LLVM 22's form. A processor has the intrinsic if any of them compiles."""
    if signature := _probed_signature(base):
        for overloads in overloads_to_try(base, signature):
            for immediates in _IMMEDIATES_BY_INTRINSIC.get(base, [{}]):
                for is_used in _uses_to_try(base):
                    yield _probe(base, signature, overloads, immediates, is_used)


def form_probes_of(base: str) -> Iterator[tuple[str, Probe]]:
    """Calls that vary the types, or one immediate, each with its form's name in forms.tsv."""
    signature = _probed_signature(base)
    if signature is None:
        return
    immediates = _IMMEDIATES_BY_INTRINSIC.get(base, [{}])[0]
    for overloads in forms_to_try(base, signature):
        for is_used in _uses_to_try(base):
            form = types_form([read_type(each) for each in overloads], is_used)
            yield form, _probe(base, signature, overloads, immediates, is_used)
    usual = overloads_to_try(base, signature)[0]
    for parameter in signature.parameters:
        if parameter.is_immediate and parameter.name and base != "sched.group.barrier":
            for value in _VALUES_TO_TRY.get(parameter.name, ()):
                probe = _probe(base, signature, usual, immediates | {parameter.name: value}, is_used=True)
                yield immediate_form(parameter.name, value), probe


def _probed_signature(base: str) -> Signature | None:
    intrinsic = lookup(base)
    signature = intrinsic and intrinsic.signature(llvm_version=PROBED_LLVM)
    return (
        signature if signature and not signature.is_variadic and PROBED_LLVM in signature.versions else None
    )


def _uses_to_try(base: str) -> tuple[bool, ...]:
    # gfx908 has these only without a result.
    return (True, False) if base.endswith("buffer.atomic.fadd") else (True,)


def _probe(
    base: str, signature: Signature, overloads: list[str], immediates: dict[str, int], is_used: bool
) -> Probe:
    patterns = [signature.result, *(parameter.type for parameter in signature.parameters)]
    result, *types = [_instantiate(pattern, overloads) for pattern in patterns]
    constants = tuple(_constant(each, _IMMEDIATES | immediates) for each in signature.parameters)
    return Probe(base, result, tuple(types), constants, is_used)


def _instantiate(pattern: Type, overloads: list[str]) -> Type:
    return read_type(re.sub(r"\$(\d)", lambda match: overloads[int(match[1])], pattern.text))


def _constant(parameter: Parameter, immediates: dict[str, int]) -> str | None:
    if parameter.type is METADATA:
        return '!{!"agent"}'
    return str(immediates.get(parameter.name or "", 0)) if parameter.is_immediate else None
