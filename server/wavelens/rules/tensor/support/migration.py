"""What it takes to bring all the tensor transfers of a module into the forms of one LLVM version."""

from typing import NamedTuple

from wavelens.amdgpu.intrinsics import PREFIX
from wavelens.caches import bounded_cache
from wavelens.ir.scope import Scope
from wavelens.ir.sightings import Sightings
from wavelens.ir.signatures import CallSignature
from wavelens.ir.values import Value
from wavelens.rules.tensor.support.descriptors import GROUP_TYPES, TRANSFERS, group_count, is_empty_group
from wavelens.syntax import types

_TRANSFER_OF = {f"{PREFIX}{transfer}{form}": transfer for transfer in TRANSFERS for form in ("", ".d2")}


class Survey(NamedTuple):
    """Functions go by their names without the `@`."""

    used: frozenset[str]
    needed: frozenset[str]
    """Those that the calls go to once they are migrated."""
    stuck: frozenset[str]
    """Those with a use that cannot be migrated."""


def form_name(transfer: str, groups: int) -> str:
    return f"{transfer}.d2" if groups == 2 else transfer


def transfer_of(callee: str) -> str:
    return _TRANSFER_OF[callee]


def migrated_group_count(
    call: CallSignature, arguments: list[Value], callee: str, to_five_groups: bool
) -> int | None:
    """How many groups the call should pass. None if it is malformed, or if something would be lost."""
    count = group_count(call)
    if count is None or callee.endswith(".d2") != (count == 2):
        return None
    if to_five_groups or count < 5:
        return 5 if to_five_groups else count
    third, fourth, fifth = map(is_empty_group, arguments[2:5])
    return None if not fifth else 2 if third and fourth else 4


def survey_of(scope: Scope, to_five_groups: bool) -> Survey:
    return _survey(scope.sightings(f"{PREFIX}tensor."), to_five_groups)


def declaration_changes(scope: Scope, transfer: str, to_five_groups: bool) -> dict[str, str]:
    """New text, or none, for the declarations that the version rejects.

    Those of the other transfer are left to the fixes of its own calls, if it has any.
    """
    survey = survey_of(scope, to_five_groups)
    groups = GROUP_TYPES[: 5 if to_five_groups else 4]
    signature = types.function(types.VOID, [*groups, types.I32])
    busy = {_TRANSFER_OF[name] for name in survey.used} - {transfer}
    changes = {}
    for name, owner in _TRANSFER_OF.items():
        header = scope.prototype(name)
        if owner in busy or header is None or not header.is_declaration:
            continue
        if not (to_five_groups if name.endswith(".d2") else header.type is not signature):
            continue
        if name in survey.needed:
            changes[name] = header.text_with_parameters(", ".join([*map(str, groups), "i32 immarg"]))
        elif name not in survey.stuck:
            changes[name] = ""
    return changes


@bounded_cache(2)
def _survey(sightings: Sightings, to_five_groups: bool) -> Survey:
    used, needed = set(), set()
    stuck = {name for text in sightings.broken_texts() for name in _TRANSFER_OF if name in text}
    for name, call, arguments in sightings.global_uses():
        if name in _TRANSFER_OF:
            used.add(name)
            if call and (count := migrated_group_count(call, arguments, name, to_five_groups)):
                needed.add(PREFIX + form_name(_TRANSFER_OF[name], count))
            else:
                stuck.add(name)
    return Survey(frozenset(used | stuck), frozenset(needed), frozenset(stuck))
