from collections.abc import Iterator

from wavelens.ir.scope import Scope
from wavelens.rules.rule import Finding, SegmentFacts, Severity, segment_check
from wavelens.rules.validity.support.repeats import at_first
from wavelens.syntax.nodes import Mention, Role
from wavelens.syntax.splitter import Placed
from wavelens.syntax.statement import Statement
from wavelens.text.span import Span

_KINDS = {"@": "", "%": "the type ", "!": "the metadata ", "$": "the comdat "}


@segment_check(Severity.ERROR, for_any_target=True)
def undefined_symbol(facts: SegmentFacts) -> Iterator[Finding]:
    """A function, global, named type, metadata node or comdat is used, but the module does not define it.

    Each name is reported once for each function or definition that uses it.

    GPUs: all, and files for other targets.

    Not when: it is an intrinsic that is called, which LLVM declares by itself, or an attribute group, which
    LLVM reads as empty. A pass's dump may leave out anything.

    Example:
        define void @caller() {
          call void @helper()
          ret void
        }
    """
    scope, outline = facts.scope, facts.outline
    if scope.module.is_partial:
        return
    uses: dict[str, list[Span]] = {}
    for line, statement in () if _finds_everything(outline.statements, scope) else outline.statements:
        for mention in statement.shape.module_mentions:
            if _is_missing(statement, mention, scope):
                uses.setdefault(statement.key_of(mention), []).append(statement.span(mention, line))
    for line, statement in outline.top_level:
        for key, span in _implied_comdats(statement, line):
            if not scope.definition(key):
                uses.setdefault(key, []).append(span)
    for key, spans in uses.items():
        verb = "is neither defined nor declared" if key[0] == "@" else "is not defined"
        yield at_first(spans, f"{_KINDS[key[0]]}`{key}` {verb}", f"`{key}` is used here too")


def _finds_everything(statements: list[Placed], scope: Scope) -> bool:
    """Looks each name up once: with debug information, every line has one."""
    metadata = Role.METADATA
    numbers = set()
    samples = {}
    for _, statement in statements:
        for mention in statement.shape.module_mentions:
            if mention.role is metadata:
                numbers.add(statement.holes[mention.hole])
            else:
                samples[mention, statement.holes[mention.hole]] = statement
    return all(scope.definition(f"!{number}") for number in numbers) and not any(
        _is_missing(statement, mention, scope) for (mention, _), statement in samples.items()
    )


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


def _implied_comdats(statement: Statement, line: int) -> Iterator[tuple[str, Span]]:
    """A bare `comdat` means the one that is named like the global."""
    if "comdat" in statement.text and statement.name:
        for node in statement.node.trailing:
            if node.word == "comdat" and statement.slice(node) == "comdat":
                yield f"${statement.name}", statement.span(node, line)
