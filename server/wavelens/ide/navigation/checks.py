"""What the cursor is on in a FileCheck directive: a variable, or the function that a label names."""

from wavelens.ir.checks.variables import Mention
from wavelens.ir.document import Document
from wavelens.syntax.filecheck.directives import Directive
from wavelens.syntax.filecheck.names import label_name
from wavelens.text.span import Span


def directive_on(document: Document, line: int) -> Directive | None:
    is_in_test = document.checks.runs and line < len(document.buffer.lines)
    return document.checks.reader.read(document.buffer.lines[line]) if is_in_test else None


def variable_at(document: Document, line: int, column: int) -> Mention | None:
    directive = directive_on(document, line)
    variables = directive.variables if directive else ()
    return next((Mention(line, each) for each in variables if each.start <= column <= each.end), None)


def labelled_function_at(document: Document, line: int, column: int) -> Span | None:
    """Where that function's name is defined."""
    directive = directive_on(document, line)
    name = label_name(directive) if directive and directive.is_label else None
    if name is None or not name.start - len("@") <= column <= name.start + len(name.text):
        return None
    modules = (document.module_of(document.segment_at(line)), *document.modules)
    found = next(filter(None, (module.definition(f"@{name.text}") for module in modules)), None)
    return found.name_span if found else None
