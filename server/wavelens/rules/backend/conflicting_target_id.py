from collections.abc import Iterator

from wavelens.amdgpu.catalogue.features import has_feature
from wavelens.amdgpu.features import read_features
from wavelens.analysis.facts import Facts
from wavelens.ir.locating import definitions_with, header_place
from wavelens.rules.rule import Finding, Severity, function_check
from wavelens.rules.shared.selection import is_emitted

_MODES = ("xnack", "sramecc")


@function_check(Severity.WARNING, needs=["target-features"])
def conflicting_target_id(facts: Facts) -> Iterator[Finding]:
    """One function turns `xnack` or `sramecc` on, and another in the module turns it off.

    These modes are part of a code object's target id, as in `gfx90a:xnack+`, so all its functions must agree
    or leave them open. Linking bitcode from two builds breaks that. The finding is on the function that turns
    the mode on.

    GPUs: those that have the mode. The rule needs the GPU to be known.

    Not when: the other function is only declared, or does not mention the mode.

    Example:
        ; wavelens: mcpu=gfx90a
        define void @paged() "target-features"="+xnack" {
          ret void
        }

        define void @pinned() "target-features"="-xnack" {
          ret void
        }
    """
    function, gpu = facts.function, facts.target.processor
    listed = function.attributes.strings.get("target-features", "")
    for mode in _MODES:
        if not (gpu and f"+{mode}" in listed and read_features(listed).get(mode)):
            continue
        for other in (
            definitions_with(f"-{mode}", function.scope) if has_feature(gpu, f"{mode}-support") else ()
        ):
            theirs = read_features(other.attributes.strings.get("target-features", ""))
            if (
                theirs.get(mode) is False
                and other.linkage != "available_externally"
                and facts.get(is_emitted)
            ):
                message = f"`@{function.name}` has `+{mode}` and `@{other.name}` has `-{mode}`"
                yield Finding(
                    header_place(function).name, f"{message}, so llc cannot put both in one code object"
                )
                break
