"""What it takes to bring all the tensor transfers of a module into the forms of one LLVM version."""

from typing import NamedTuple

from wavelens.amdgpu.intrinsics import PREFIX
from wavelens.caches import bounded_cache
from wavelens.ir.constants import read_constant
from wavelens.ir.scope import Scope
from wavelens.rules.tensor.support.descriptors import GROUP_TYPES, TRANSFERS, group_count, is_empty_group
from wavelens.syntax import types
from wavelens.syntax.nodes import Kind, Role
from wavelens.syntax.statement import Statement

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


def migrated_group_count(call: Statement, callee: str, to_five_groups: bool) -> int | None:
    """How many groups the call should pass. None if it is malformed, or if something would be lost."""
    count = group_count(call)
    if count is None or callee.endswith(".d2") != (count == 2):
        return None
    if to_five_groups or count < 5:
        return 5 if to_five_groups else count
    third, fourth, fifth = (is_empty_group(read_constant(call, each)) for each in call.node.operands[2:5])
    return None if not fifth else 2 if third and fourth else 4


def survey_of(scope: Scope, to_five_groups: bool) -> Survey:
    return _survey(scope.statements_with(f"{PREFIX}tensor."), to_five_groups)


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
        header = scope.function_header(name)
        if owner in busy or header is None or header.shape.kind is not Kind.DECLARE:
            continue
        if not (to_five_groups if name.endswith(".d2") else header.shape.type is not signature):
            continue
        if name in survey.needed:
            changes[name] = _with_parameters(header, ", ".join([*map(str, groups), "i32 immarg"]))
        elif name not in survey.stuck:
            changes[name] = ""
    return changes


@bounded_cache(2)
def _survey(statements: frozenset[Statement], to_five_groups: bool) -> Survey:
    used, needed, stuck = set(), set(), set()
    for statement in statements:
        node = statement.node
        if statement.problem:
            stuck |= {name for name in _TRANSFER_OF if name in statement.text}
        for mention in node.mentions:
            if mention.role is Role.GLOBAL and (name := statement.name_of(mention)) in _TRANSFER_OF:
                used.add(name)
                is_callee = node.callee and node.callee.mention is mention
                if is_callee and (count := migrated_group_count(statement, name, to_five_groups)):
                    needed.add(PREFIX + form_name(_TRANSFER_OF[name], count))
                else:
                    stuck.add(name)
    return Survey(frozenset(used | stuck), frozenset(needed), frozenset(stuck))


def _with_parameters(header: Statement, parameters: str) -> str:
    assert header.node.argument_list
    start, end = header.offsets(header.node)
    opening, closing = header.offsets(header.node.argument_list)
    return f"{header.text[start:opening]}({parameters}){header.text[closing:end]}"
