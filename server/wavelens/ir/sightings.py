"""What the statements that hold some text do with globals, found without linking their functions."""

from collections.abc import Iterator
from typing import NamedTuple

from wavelens.ir.constants import read_constant
from wavelens.ir.signatures import CallSignature, signature_of
from wavelens.ir.values import Value
from wavelens.syntax.nodes import Role
from wavelens.syntax.statement import Statement


class GlobalUse(NamedTuple):
    name: str
    """Without the `@`."""
    signature: CallSignature | None
    """None unless the use is as the callee of a call."""
    arguments: list[Value]
    """Of that call. A local value is `Unresolved`."""


class Sightings(NamedTuple):
    """It stays equal until one of the statements changes, so it serves as the key of a cache."""

    statements: frozenset[Statement]

    def broken_texts(self) -> list[str]:
        return [each.text for each in self.statements if each.problem]

    def global_uses(self) -> Iterator[GlobalUse]:
        for statement in self.statements:
            node = statement.node
            for mention in node.mentions:
                if node.callee and node.callee.mention is mention and mention.role is Role.GLOBAL:
                    values = [read_constant(statement, each) for each in node.operands[: node.argument_count]]
                    yield GlobalUse(statement.name_of(mention), signature_of(statement.shape), values)
                elif mention.role is Role.GLOBAL:
                    yield GlobalUse(statement.name_of(mention), None, [])
