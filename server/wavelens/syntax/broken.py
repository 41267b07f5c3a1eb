"""What can still be read from a statement that does not parse: the names in it."""

import re

from wavelens.syntax.names import LACKS_EQUALS, NAME
from wavelens.syntax.nodes import Kind, Mention, Node, Role, StatementNode
from wavelens.syntax.statement import Shape, Statement, SyntaxProblem

_NAMES = re.compile(rf'([%@$]{NAME}|[!#][0-9]+)|"[^"]*"|;[^\r\n]*')
_ASSIGNS = re.compile(rf"\s*=|{LACKS_EQUALS}")
_KEYWORD = re.compile(r"(define|declare|attributes)\b")
_ROLES = {"%": Role.VALUE, "@": Role.GLOBAL, "!": Role.METADATA, "#": Role.ATTRIBUTE_GROUP, "$": Role.COMDAT}


def broken_statement(text: str, column: int, problem: SyntaxProblem) -> Statement:
    """Its `opcode` is the keyword `define`, `declare` or `attributes` if it starts with one, else empty.

    Every `%name` counts as a value, though it may be a block or a type.
    """
    node = StatementNode(0, len(text), Kind.BROKEN)
    found = [match for match in _NAMES.finditer(text) if match[1]]
    defined = None
    if keyword := _KEYWORD.match(text):
        node.opcode = keyword[1]
        sigil = "#" if keyword[1] == "attributes" else "@"
        defined = next((match for match in found if match[1][0] == sigil), None)
    elif found and found[0].start() == 0 and _ASSIGNS.match(text, found[0].end()):
        defined = found[0]
    node.name = defined and Node(*defined.span())
    node.mentions = [Mention(*match.span(), _ROLES[match[1][0]]) for match in found if match is not defined]
    holes = [match[1][1:] for match in found]
    statement = Statement(text, Shape(node, holes, [match.end() for match in found]), holes, column)
    statement.problem = problem
    return statement
