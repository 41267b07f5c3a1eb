"""What is wrong with the name of an AMDGPU intrinsic, and how to mend it."""

from typing import NamedTuple

from wavelens.amdgpu.calls import intrinsic_of
from wavelens.amdgpu.catalogue import Intrinsic, describe_versions, lookup, matching_signature, nearest_name
from wavelens.amdgpu.catalogue.entries import NEWEST_LLVM, PROBED_LLVM
from wavelens.amdgpu.catalogue.generic import (
    GenericIntrinsic,
    generic_intrinsic,
    is_unknown_generic,
    may_be_upgraded,
    nearest_generic,
)
from wavelens.amdgpu.intrinsics import base_name
from wavelens.analysis.facts import Facts
from wavelens.caches import bounded_cache
from wavelens.ir.instructions import Call
from wavelens.ir.signatures import CallSignature
from wavelens.rewrite.plan import Fix
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.target.support.lacks import would_be_lacking
from wavelens.rules.target.support.successors import successor_fix, successor_of

ANY_AMDGPU_CALLEE = "@llvm.amdgcn.*"
ANY_INTRINSIC = "@llvm.*"


class BadName(NamedTuple):
    message: str
    fix: Fix | None
    is_rejected: bool
    """LLVM's parser rejects the call: it knows no such intrinsic, and the module does not declare one."""


def bad_name(call: Call, facts: Facts) -> BadName | None:
    base, version = intrinsic_of(call) or "", facts.llvm_version
    if _is_usable(base, version):
        return None
    intrinsic = lookup(base)
    if intrinsic is None:
        return _unknown(call, facts)
    message = f"`{intrinsic.base}` exists only in {describe_versions(intrinsic.versions)}"
    removal = intrinsic.removal if (version or PROBED_LLVM) > max(intrinsic.versions) else None
    if removal:
        message += f"; its successor is `{successor_of(call, intrinsic)}`"
    return BadName(message, successor_fix(call, facts) if removal else None, _is_undeclared(call))


def bad_generic_name(call: Call, facts: Facts) -> BadName | None:
    name = call.callee_name or ""
    if not (is_unknown_generic(name) and _is_undeclared(call)):
        return None
    nearest = nearest_generic(name)
    if nearest is None:
        is_certain = facts.llvm_version == PROBED_LLVM and not may_be_upgraded(name)
        return BadName(f"`@{name}` is not an intrinsic", None, is_rejected=is_certain)
    generic, fix = generic_intrinsic(nearest), None
    if generic and not generic.mismatch(call.type, call.signature.arguments):
        rewrite = Rewriter(facts)
        rewrite.change_call(call, nearest)
        fix = rewrite.fix(f"Call {generic.name}", unsafe="the name is a guess")
    return BadName(f"`@{name}` is not a known intrinsic; the nearest is `@{nearest}`", fix, is_rejected=True)


def checked_generic(callee: str, call: CallSignature, version: int | None) -> GenericIntrinsic | None:
    """One of LLVM's own intrinsics, if the call must have the signature that the catalogue knows."""
    # LLVM turns a call to `llvm.dbg.value` and its kin into a debug record before it checks any type.
    is_checked = version in (None, PROBED_LLVM) and not callee.startswith("llvm.dbg.")
    generic = generic_intrinsic(callee) if is_checked else None
    return None if generic is None or generic.has_older_form(len(call.arguments)) else generic


def is_upgraded(intrinsic: Intrinsic, llvm_version: int | None) -> bool:
    """Whether it was removed, but LLVM rewrites a call to it while reading the file."""
    removal = intrinsic.removal
    return bool(removal and removal.is_upgraded) and (llvm_version or PROBED_LLVM) > max(intrinsic.versions)


@bounded_cache(2048)
def _is_usable(base: str, version: int | None) -> bool:
    intrinsic = lookup(base)
    if intrinsic is None or is_upgraded(intrinsic, version):
        return intrinsic is not None
    if version is None:
        return max(intrinsic.versions) >= PROBED_LLVM
    # `unsupported-tensor-form` reports these, and migrates them.
    is_migrated = base.startswith("tensor.") and version > min(intrinsic.versions)
    return is_migrated or intrinsic.exists_in(version) is not False


def _is_undeclared(call: Call) -> bool:
    scope = call.function.scope
    return not (scope.defines(f"@{call.callee_name}") or scope.may_lack_definitions)


def _unknown(call: Call, facts: Facts) -> BadName:
    name, version = call.callee_name or "", facts.llvm_version
    nearest = nearest_name(name)
    is_catalogued = version is not None and version <= PROBED_LLVM
    if nearest is None:
        doubt = "" if is_catalogued else ", unless it is newer than the LLVM versions that wavelens knows"
        return BadName(f"`@{name}` is not an intrinsic{doubt}", None, is_catalogued and _is_undeclared(call))
    is_rejected = (version or 0) <= NEWEST_LLVM and _is_undeclared(call)
    message = f"`@{name}` is not a known intrinsic; the nearest is `@{nearest}`"
    return BadName(message, _rename(call, nearest, facts), is_rejected)


def _rename(call: Call, nearest: str, facts: Facts) -> Fix | None:
    base = base_name(nearest)
    arguments = [each.type for each in call.arguments]
    if not (base and matching_signature(base, call.type, arguments, facts.llvm_version)):
        return None
    if would_be_lacking(base, call.type, arguments, facts):
        return None
    rewrite = Rewriter(facts)
    rewrite.change_call(call, base)
    return rewrite.fix(f"Call {base}", unsafe="the name is a guess")
