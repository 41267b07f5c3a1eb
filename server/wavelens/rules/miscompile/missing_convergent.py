from collections.abc import Iterator

from wavelens.amdgpu.calls import intrinsic_of, is_call_to
from wavelens.amdgpu.conventions import CALLABLE, convention_name
from wavelens.amdgpu.traits import traits_of
from wavelens.analysis.call_graph import path_to
from wavelens.analysis.facts import Facts, ModuleView
from wavelens.ir import traits
from wavelens.ir.instructions import Call
from wavelens.ir.locating import header_place
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.rule import Finding, Note, Severity, function_check

_TOKEN_MAKERS = [f"llvm.experimental.convergence.{each}" for each in ("entry", "anchor", "loop")]


@function_check(Severity.WARNING, needs=[traits.AMDGPU_INTRINSIC, traits.FUNCTION_CALL])
def missing_convergent(facts: Facts) -> Iterator[Finding]:
    """A function wraps a cross-lane operation or a barrier, but is not marked `convergent`.

    LLVM never infers the attribute. Without it, the optimiser may sink a call into a branch or copy it into
    both arms of one, so that fewer lanes run it together, and a ballot or shuffle gives another answer. The
    fix adds the attribute, unless a caller uses convergence tokens, when the call would need one too.

    GPUs: all.

    Not when: nothing in the module calls the function, every call says `convergent` itself, or the function
    is `alwaysinline`.

    Before:
        define internal i64 @vote(i1 %yes) noinline {
          %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %yes)
          ret i64 %votes
        }

        define i64 @caller(i1 %yes) convergent {
          %votes = call i64 @vote(i1 %yes)
          ret i64 %votes
        }

    After:
        define internal i64 @vote(i1 %yes) convergent noinline {
          %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %yes)
          ret i64 %votes
        }

        define i64 @caller(i1 %yes) convergent {
          %votes = call i64 @vote(i1 %yes)
          ret i64 %votes
        }
    """
    function, attributes = facts.function, facts.function.attributes
    if "convergent" in attributes or "alwaysinline" in attributes or not attributes.is_complete:
        return
    if convention_name(function.calling_convention) not in CALLABLE:
        return
    firsts = (calls[0] for calls in facts.function.callees.values())
    call = next((each for each in firsts if _is_among_lanes(each) or _wraps_one(each, facts)), None)
    if call is None or not facts.ask(_is_called_as_plain, function.name):
        return
    place, callee = header_place(function), intrinsic_of(call) or f"@{call.callee_name}"
    rewrite = Rewriter(facts)
    rewrite.edit_text(place.before_attributes, " convergent")
    yield Finding(
        place.name,
        f"`@{function.name}` calls the convergent `{callee}` but is not `convergent`, "
        "so the optimiser may move calls to it to where other lanes are active",
        None if facts.ask(_is_called_among_tokens, function.name) else rewrite.fix("Add convergent"),
        [Note(call.span, "this depends on which lanes run it")],
    )


def _is_among_lanes(call: Call) -> bool:
    return traits_of(intrinsic_of(call)).is_cross_lane


def _works_among_lanes(facts: Facts) -> bool:
    return any(map(_is_among_lanes, facts.function.calls))


def _wraps_one(call: Call, facts: Facts) -> bool:
    """Front ends call everything convergent, so the callee's attribute alone proves nothing.

    A callee without it has a finding of its own, unless it is to be inlined.
    """
    callee = None if (call.callee_name or "llvm.").startswith("llvm.") else call.prototype
    if (
        callee is None
        or callee.is_declaration
        or {"convergent", "alwaysinline"}.isdisjoint(callee.attributes.words)
    ):
        return False
    return facts.ask(path_to, _works_among_lanes, callee.name) is not None


def _is_called_as_plain(module: ModuleView, name: str) -> bool:
    users = module.users_of(name)
    calls = (call for facts in users or () for call in facts.function.callees.get(name, ()))
    return any("convergent" not in call.attributes for call in calls)


def _is_called_among_tokens(module: ModuleView, name: str) -> bool:
    calls = (call for facts in module.users_of(name) or () for call in facts.function.calls)
    return any(is_call_to(call, *_TOKEN_MAKERS) for call in calls)
