"""Questions about one call, given its types."""

from collections.abc import Iterable, Sequence

from wavelens.amdgpu.catalogue.entries import NEWEST_LLVM, OLDEST_LLVM, PROBED_LLVM, lookup
from wavelens.amdgpu.catalogue.notation import mangle
from wavelens.amdgpu.catalogue.signatures import Mismatch, Parameter, Signature
from wavelens.caches import bounded_cache
from wavelens.syntax.types import Type


def matching_signature(
    base: str, return_type: Type, argument_types: Sequence[Type], llvm_version: int | None = None
) -> Signature | None:
    """The form that a call fits, that of `llvm_version` if there is a choice."""
    intrinsic = lookup(base)
    forms = intrinsic.signatures_in(llvm_version) + intrinsic.signatures if intrinsic else ()
    return next((form for form in forms if not form.mismatches(return_type, argument_types)), None)


def check_call(
    base: str, return_type: Type, argument_types: Sequence[Type], llvm_version: int | None = None
) -> Mismatch | None:
    """What is wrong with a call's types, as words to follow the callee's name.

    With no `llvm_version`, the form of any version will do.
    """
    return _check_call(base, return_type, tuple(argument_types), llvm_version)


@bounded_cache(4096)
def _check_call(
    base: str, return_type: Type, argument_types: tuple[Type, ...], llvm_version: int | None
) -> Mismatch | None:
    intrinsic = lookup(base)
    # The upgrade to an instruction takes more shapes than any one release declared.
    if intrinsic is None or (intrinsic.removal and intrinsic.removal.is_upgraded):
        return None
    forms = intrinsic.signatures_in(llvm_version)
    same_length = [form for form in forms if form.takes(len(argument_types))]
    closest = min((form.mismatches(return_type, argument_types) for form in same_length or forms), key=len)
    if not closest:
        return None
    fitting = [form for form in intrinsic.signatures if not form.mismatches(return_type, argument_types)]
    if not fitting:
        return closest[0]
    versions = describe_versions(version for form in fitting for version in form.versions)
    return Mismatch(f"{closest[0].message}; it has this form in {versions}", closest[0].argument_index)


def mangled_name(
    base: str, return_type: Type, argument_types: Sequence[Type], llvm_version: int | None = None
) -> str | None:
    """The callee for these types, such as `llvm.amdgcn.readlane.f32`. None if no form takes them."""
    return _mangled_name(base, return_type, tuple(argument_types), llvm_version)


@bounded_cache(2048)
def _mangled_name(
    base: str, return_type: Type, argument_types: tuple[Type, ...], llvm_version: int | None
) -> str | None:
    intrinsic = lookup(base)
    signature = matching_signature(base, return_type, argument_types, llvm_version)
    types = signature.overloaded_types(return_type, argument_types) if signature else None
    if intrinsic is None or types is None:
        return None
    suffixes = [mangle(each) for each in types]
    return None if None in suffixes else ".".join([intrinsic.name, *filter(None, suffixes)])


@bounded_cache(2048)
def parameters_of(base: str, argument_count: int) -> tuple[Parameter, ...]:
    """The parameters of the form with this many arguments; none if there is no such form."""
    intrinsic = lookup(base)
    signature = intrinsic and intrinsic.signature(argument_count)
    return signature.parameters if signature and signature.takes(argument_count) else ()


@bounded_cache(2048)
def scalar_operands(base: str, argument_count: int) -> tuple[Parameter, ...]:
    """The parameters that must be uniform. Each one's `if_divergent` says what happens otherwise."""
    return tuple(each for each in parameters_of(base, argument_count) if each.if_divergent)


def describe_versions(versions: Iterable[int]) -> str:
    """Such as `LLVM 20 and earlier` or `LLVM 22 and later`."""
    known = set(versions)
    firsts = sorted(version for version in known if version - 1 not in known)
    lasts = sorted(version for version in known if version + 1 not in known)
    return " and ".join(map(_describe_span, firsts, lasts))


def _describe_span(first: int, last: int) -> str:
    if last == NEWEST_LLVM:
        if first == OLDEST_LLVM:
            return "every LLVM version"
        return f"LLVM after {PROBED_LLVM}" if first > PROBED_LLVM else f"LLVM {first} and later"
    # Version 23 is given the benefit of the doubt in checks, but is not claimed.
    last = min(last, PROBED_LLVM)
    if first == OLDEST_LLVM:
        return f"LLVM {last} and earlier"
    return f"LLVM {first}" if first == last else f"LLVM {first} to {last}"
