import re
from collections.abc import Iterator

from wavelens.amdgpu.features import read_features
from wavelens.analysis.facts import Facts
from wavelens.caches import bounded_cache
from wavelens.ir.locating import header_place
from wavelens.rules.rule import Finding, Severity, function_check
from wavelens.rules.shared.selection import is_emitted

_NUMBER = r"\s*(?:0[xX][0-9a-fA-F]+|0[bB][01]+|0o[0-7]+|[0-9]+)\s*"
_MODE = r"(?:ieee|preserve-sign|positive-zero|dynamic)?"
_ONE = (_NUMBER, "a number")
_ONE_OR_TWO = (rf"{_NUMBER}(?:,(?:{_NUMBER}|\s*))?", "one number or two")
_THREE = (rf"{_NUMBER},{_NUMBER},{_NUMBER},?", 'three numbers, as in "4,1,1"')
_DENORMALS = (
    rf"{_MODE}(?:,{_MODE})?",
    "`ieee`, `preserve-sign`, `positive-zero` or `dynamic`, once or twice",
)
_FORMATS = {
    "amdgpu-flat-work-group-size": (
        rf"{_NUMBER},{_NUMBER}",
        'the least and the greatest size, as in "1,256"',
    ),
    "amdgpu-waves-per-eu": _ONE_OR_TWO,
    "amdgpu-lds-size": _ONE_OR_TWO,
    "amdgpu-max-num-workgroups": _THREE,
    "amdgpu-cluster-dims": _THREE,
    "amdgpu-num-sgpr": _ONE,
    "amdgpu-num-vgpr": _ONE,
    "amdgpu-max-memory-cluster-dwords": _ONE,
    "denormal-fp-math": _DENORMALS,
    "denormal-fp-math-f32": _DENORMALS,
    "target-features": (
        r"(?:[-+][^,]*(?:,[-+][^,]*)*)?",
        "names that each start with `+` or `-`, between commas",
    ),
}


@function_check(Severity.WARNING, needs=_FORMATS)
def malformed_attribute(facts: Facts) -> Iterator[Finding]:
    """The value of an attribute that the backend reads is not in the form that it expects.

    The usual slip is one number for `"amdgpu-flat-work-group-size"`, which takes a range. llc stops with
    "can't parse integer attribute", and does not say in which function. It also stops if a function asks for
    both wave sizes.

    GPUs: all.

    Not when: the function is only declared.

    Example:
        define amdgpu_kernel void @tile() "amdgpu-flat-work-group-size"="256" {
          ret void
        }
    """
    function, gpu = facts.function, facts.target.processor
    strings = function.attributes.strings
    for name in filter(_FORMATS.__contains__, strings):
        if not _is_well_formed(name, strings[name]) and facts.get(is_emitted):
            message = f'llc cannot read `"{name}"="{strings[name]}"`; it takes {_FORMATS[name][1]}'
            yield Finding(header_place(function).name, message)
    if gpu and len(gpu.wave_sizes) > 1 and _asks_for_both_sizes(strings.get("target-features", "")):
        message = "the function asks for both wave32 and wave64, so llc cannot compile it"
        yield Finding(header_place(function).name, message)


@bounded_cache(256)
def _is_well_formed(name: str, value: str) -> bool:
    return bool(re.fullmatch(_FORMATS[name][0], value))


@bounded_cache(64)
def _asks_for_both_sizes(listed: str) -> bool:
    features = read_features(listed)
    return all(features.get(f"wavefrontsize{size}") for size in (32, 64))
