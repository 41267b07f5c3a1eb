"""Numbers a function's unnamed values and blocks afresh, from 0 and in order."""

from itertools import count

from wavelens.engine.analyzer import Analyzer
from wavelens.engine.steps import Steps, finish
from wavelens.ide.navigation.bindings import Bindings, Owner
from wavelens.ide.rename.comments import comment_edits
from wavelens.ide.rename.respelling import definition_edits, joined
from wavelens.ir.function import Block, Function
from wavelens.ir.search import block_addresses
from wavelens.ir.sites import Reference
from wavelens.syntax.nodes import Role
from wavelens.text.span import Edit

_USES_PER_STEP = 256


def renumber(analyzer: Analyzer, line: int) -> list[Edit]:
    """For the function on that line. Empty if there is nothing to mend, or if it does not all parse."""
    return finish(renumber_in_steps(analyzer, line))


def renumber_in_steps(analyzer: Analyzer, line: int) -> Steps[list[Edit]]:
    facts = analyzer.facts_at(line)
    if facts is None or not facts.function.is_well_formed:
        return []
    function = facts.function
    numbered = [owner for owner in function.named() if (owner.name or "").isdigit()]
    uses = yield from _numbered_uses(function)
    # A use with no definition keeps its number to itself, rather than silently gaining a meaning.
    dangling = {use.name for use, owner in uses if owner is None}
    numbers = (name for name in map(str, count()) if name not in dangling)
    names = {owner: name for owner, name in zip(numbered, numbers, strict=False) if name != owner.name}
    edits = list(definition_edits(function, names))
    for index, (use, owner) in enumerate(uses):
        if index % _USES_PER_STEP == 0:
            yield
        if owner is not None and (name := names.get(owner, owner.name)) != use.name:
            edits.append(Edit(use.span.shifted(function.scope.segment.start), f"%{name}"))
    if any(isinstance(owner, Block) for owner in names):
        for span, old in (yield from block_addresses(function)):
            block = function.blocks_by_name.get(old)
            if block is not None and block in names:
                edits.append(Edit(span, f"%{names[block]}"))
    return joined([*edits, *comment_edits(function, names, mend=True)])


def _numbered_uses(function: Function) -> Steps[list[tuple[Reference, Owner | None]]]:
    bindings = Bindings(function)
    found: list[tuple[Reference, Owner | None]] = []
    for name, uses in function.references.items():
        for use in uses if name.isdigit() else ():
            if len(found) % _USES_PER_STEP == 0:
                yield
            owner = bindings.owner_of(use)
            if owner is None or isinstance(owner, Block) != (use.role is Role.BLOCK):
                owner = _displaced_entry(function, bindings, use)
            found.append((use, owner))
    return found


def _displaced_entry(function: Function, bindings: Bindings, use: Reference) -> Block | None:
    """Adding or naming an argument moves the entry block's implicit number from under its phis."""
    if use.site.opcode != "phi" or use.role is not Role.BLOCK:
        return None
    entry, labels = function.blocks[0], {each.name for each in use.site.references(Role.BLOCK)}
    is_left_out = entry.label is None and entry.name not in labels and bindings.is_edge(entry, use)
    return entry if is_left_out and len(labels - function.blocks_by_name.keys()) == 1 else None
