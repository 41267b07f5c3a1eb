"""Keeps `; preds =` comments right when blocks get new names."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping

from wavelens.ide.navigation.bindings import Bindings, Owner
from wavelens.ir.function import Block, Function
from wavelens.syntax.block_comments import block_comments
from wavelens.text.span import Edit


def comment_edits(function: Function, names: Mapping[Owner, str], mend: bool = False) -> Iterator[Edit]:
    """With `mend`, a number that an earlier edit has left stale is put right too, if it is clear how."""
    segment, bindings = function.scope.segment, Bindings(function)
    for comment in block_comments(segment.lines, function.span):
        index = bisect_left(function.blocks, comment.line, key=lambda block: block.span.line)
        if index == len(function.blocks):
            return
        block = function.blocks[index]
        written = [each.name for each in comment.predecessors]
        meant = _blocks_meant(function, written, bindings.predecessors_of(block), mend)
        pairs = list(zip(comment.predecessors, meant, strict=True))
        if comment.label and block.label is None:
            pairs.append((comment.label, block))
        for (old, span), owner in pairs:
            if owner and (mend or owner in names) and (new := names.get(owner, owner.name)) != old:
                yield Edit(span.shifted(segment.start), new)


def _blocks_meant(
    function: Function, written: list[str], actual: list[Block], mend: bool
) -> list[Block | None]:
    """A name that two blocks share means the one that really branches here."""
    by_name: dict[str, list[Block]] = {}
    for block in actual:
        by_name.setdefault(block.name, []).append(block)
    stale, unlisted = set(written) - by_name.keys(), by_name.keys() - set(written)
    if mend and len(stale) == len(unlisted) == 1 and all(map(str.isdigit, stale | unlisted)):
        by_name[stale.pop()] = by_name[unlisted.pop()]
    meant: list[Block | None] = []
    for name in written:
        rivals = by_name.get(name)
        if rivals and len(rivals) > 1:
            meant.append(rivals.pop())
        else:
            meant.append(rivals[0] if rivals else function.blocks_by_name.get(name))
    return meant
