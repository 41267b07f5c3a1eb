"""Finds the names that are used but not defined. A quick pass first tells whether there are any."""

from collections.abc import Iterator

from wavelens.ir.function import Function
from wavelens.ir.scope import Scope
from wavelens.ir.sites import Reference, Site
from wavelens.syntax.names import canonical
from wavelens.syntax.nodes import Mention, Role
from wavelens.syntax.outline import Outline
from wavelens.syntax.statement import CALLEE, Statement
from wavelens.text.span import SegmentSpan


def debug_uses(function: Function) -> list[Reference]:
    """Uses of local values inside metadata, which `Instruction.inputs` leaves out."""
    uses = [
        Reference(call.line, call.statement, mention)
        for call in function.debug_calls
        for mention in call.statement.shape.debug_mentions
    ]
    for line, statement in function.annotations:
        uses += (Reference(line, statement, mention) for mention in statement.shape.debug_mentions)
    return uses


def unresolved_locals(function: Function) -> list[Reference]:
    """Uses of a value or a label that the function does not define as such, in statements that parse."""
    if _resolves_everything(function):
        return []
    uses = [
        use
        for each in function.instructions
        if each.opcode and (None in each.inputs or each.opcode == "phi" or each.is_terminator)
        for use in each.site.references(Role.VALUE, Role.BLOCK)
    ]
    return [
        use
        for use in (*uses, *debug_uses(function))
        if use.name not in (function.blocks_by_name if use.role is Role.BLOCK else function.values)
    ]


def unresolved_symbols(outline: Outline, scope: Scope) -> Iterator[tuple[str, SegmentSpan]]:
    """Each use of a global, type, metadata node or comdat that LLVM would miss, with its key."""
    for line, statement in () if _finds_everything(outline, scope) else outline.statements:
        for mention in statement.shape.module_mentions:
            if _is_missing(statement, mention, scope):
                yield statement.key_of(mention), statement.span(mention, line)
    for line, statement in outline.top_level:
        span = Site(line, statement).implicit_comdat if statement.node.trailing else None
        if span and not scope.defines(f"${statement.name}"):
            yield f"${statement.name}", span


def may_lack_symbols(outline: Outline, scope: Scope) -> bool:
    """The quick pass of `unresolved_symbols`."""
    for _, statement in outline.top_level:
        if "comdat" in statement.text:
            return True
    return not _finds_everything(outline, scope)


def _resolves_everything(function: Function) -> bool:
    if any(None in each.inputs for each in function.with_odd_inputs):
        return False
    for block in function.blocks:
        for each in block.instructions:
            if each.opcode != "phi":
                break
            if None in each.targets:
                return False
        if block.instructions and len(block.successors) != block.instructions[-1].target_count:
            return False
    return all(use.name in function.values for use in debug_uses(function))


def _finds_everything(outline: Outline, scope: Scope) -> bool:
    """Looks each name up once: with debug information, every line has one."""
    for sigil, written in outline.module_names:
        if sigil == "#" or (sigil == CALLEE and written.startswith(("llvm.", '"llvm.'))):
            continue
        if not scope.defines(("@" if sigil == CALLEE else sigil) + canonical(written)):
            return False
    return True


def _is_missing(statement: Statement, mention: Mention, scope: Scope) -> bool:
    if mention.role is Role.ATTRIBUTE_GROUP or statement.problem:
        return False
    if mention.hole == statement.shape.callee_hole and statement.name_of(mention).startswith(
        ("llvm.", '"llvm.')
    ):
        return False
    key = statement.key_of(mention)
    # A global with an empty name takes the next number.
    return not (scope.definition(key) or (key[0] == "@" and key[1:].isdigit() and scope.definition('@""')))
