"""Holds a function's convergence tokens to the rules of LLVM's verifier."""

from collections.abc import Iterator

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.amdgpu.traits import traits_of
from wavelens.analysis.cfg.cycles import Cycle, Cycles
from wavelens.analysis.facts import Facts
from wavelens.ir.function import Block
from wavelens.ir.instructions import Call, Instruction, Operand
from wavelens.ir.values import Unresolved

_PREFIX = "llvm.experimental.convergence."
_MAKERS = {f"{_PREFIX}{kind}": kind for kind in ("entry", "anchor", "loop")}
_TAG = "convergencectrl"


def token_faults(facts: Facts) -> Iterator[tuple[Call, str]]:
    """Each call that breaks a rule, with the first that it breaks."""
    calls = facts.function.calls
    if not any(call.signature.has_bundles or call.callee_name in _MAKERS for call in calls):
        return
    is_controlled = any(call.callee_name in _MAKERS for call in calls)
    after_convergent: set[Block] = set()
    hearts: set[Cycle] = set()
    for call in calls:
        maker = _MAKERS.get(call.callee_name or "")
        bundles = [bundle.operands for bundle in call.bundles if bundle.tag == _TAG]
        fault = _maker_fault(call, maker, bool(bundles), call.block in after_convergent) if maker else None
        if bundles:
            fault = fault or _bundle_fault(call, bundles, facts, hearts)
        if is_controlled and (maker or _is_convergent(call)):
            after_convergent.add(call.block)
            if not (maker or bundles):
                fault = f'this function has convergence tokens, so this call needs `[ "{_TAG}"(token ...) ]`'
        if fault:
            yield call, fault


def _is_convergent(call: Call) -> bool:
    # LLVM gives an intrinsic its own attributes, whatever its declaration says.
    if intrinsic := called_intrinsic(call):
        return traits_of(intrinsic).is_convergent or "convergent" in call.own_attributes
    return "convergent" in call.attributes


def _maker_fault(call: Call, maker: str, has_token: bool, follows_convergent: bool) -> str | None:
    name, attributes = f"`convergence.{maker}`", call.function.attributes
    if has_token != (maker == "loop"):
        return f"{name} takes no token" if has_token else f"{name} needs the token from outside its loop"
    if maker == "entry" and "convergent" not in attributes and attributes.is_complete:
        return f"{name} can only be in a `convergent` function"
    if maker == "entry" and call.block.index > 0:
        return f"{name} must be in the entry block"
    if maker != "anchor" and follows_convergent:
        return f"{name} must come before every other convergent call of its block"
    return None


def _bundle_fault(call: Call, bundles: list[list[Operand]], facts: Facts, hearts: set[Cycle]) -> str | None:
    if len(bundles) > 1 or len(bundles[0]) != 1:
        return f'a call takes one `"{_TAG}"` bundle, with one token'
    token = bundles[0][0].value
    if isinstance(token, Unresolved) or (isinstance(token, Instruction) and token.is_broken):
        return None
    if not (isinstance(token, Call) and token.callee_name in _MAKERS):
        return f"`{token.text}` does not come from `convergence.entry`, `anchor` or `loop`"
    cycle = facts.get(Cycles).innermost(call.block)
    if cycle is None or token.block in cycle:
        return None
    if _MAKERS.get(call.callee_name or "") != "loop":
        return f"`{token.text}` comes from outside this loop; use a token of `convergence.loop` in its header"
    while cycle.parent and token.block not in cycle.parent:
        cycle = cycle.parent
    if call.block is not cycle.header or not cycle.is_reducible:
        return f"`convergence.loop` must be in the only entry of the loop at `%{cycle.header.name}`"
    is_second = cycle in hearts
    hearts.add(cycle)
    return "this loop already has a `convergence.loop`" if is_second else None
