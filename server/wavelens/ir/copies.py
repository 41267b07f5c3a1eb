"""Copies of a module's text to hand to a compiler. The document itself is never changed."""

from collections.abc import Generator, Iterable, Iterator, Sequence

from wavelens.ir.debug_info import debug_attachment
from wavelens.ir.instructions import Call, Instruction
from wavelens.ir.module import Module
from wavelens.syntax import types
from wavelens.syntax.names import number_in
from wavelens.syntax.nodes import Kind
from wavelens.syntax.outline import FunctionSource
from wavelens.text.span import Edit, Span

TAGGED_FILE = "wavelens-lines.ll"
"""The file that the debug locations of a tagged copy name."""

_STATEMENTS_PER_STEP = 1000
_ANYWHERE = "ptr addrspace(1) inttoptr (i64 4096 to ptr addrspace(1))"
_NEVER_STUBBED = ("phi", "landingpad", "catchpad", "cleanuppad", "")


def module_text(module: Module, edits: Iterable[Edit] = ()) -> str:
    """The module alone, after the edits. Each line keeps the number that it has in the document."""
    buffer = module.document.buffer
    segments = [each for each in module.document.segments_of(module) if not each.opens]
    if not segments:
        return ""
    within = buffer.clamp(Span(segments[0].start, 0, segments[-1].stop, 0))
    text = buffer.edited(edits, within)
    # LLVM counts lines by LF alone.
    return "\n" * within.line + (text if "\n" in text else text.replace("\r", "\n"))


def tagged_text(module: Module) -> Generator[None, None, str]:
    """A copy in which each instruction's debug location is its own line, in `TAGGED_FILE`.

    A function that has debug information keeps its subprogram, since its debug records and loop metadata
    point to that. Its instructions move into a block of that subprogram that lies in the other file.
    """
    document = module.document
    file = 1 + max((number_in(key[1:]) for key in module.possible_keys() if key[0] == "!"), default=0)
    unit, free = file + 1, file + 2
    added = [
        f'!{file} = !DIFile(filename: "{TAGGED_FILE}", directory: "")',
        f"!{unit} = distinct !DICompileUnit(language: DW_LANG_C, file: !{file}, isOptimized: true, "
        "emissionKind: LineTablesOnly)",
        f"!llvm.dbg.cu = !{{!{unit}}}",
    ]
    edits: list[Edit] = []
    for segment in document.segments_of(module):
        for function in document.outline(segment).functions:
            line, header = function.header
            if header.problem:
                continue
            if subprogram := debug_attachment(header):
                scope = f"!DILexicalBlockFile(scope: {subprogram}, file: !{file}, discriminator: 0)"
            else:
                number = segment.start + line + 1
                scope = (
                    f'!DISubprogram(name: "f{free}", file: !{file}, line: {number}, scopeLine: {number}, '
                    f"type: !DISubroutineType(types: !{{}}), spFlags: DISPFlagDefinition, unit: !{unit})"
                )
                brace = header.text.rindex("{", 0, header.offset(header.node.end))
                edits.append(
                    Edit(header.span_between(brace, brace, line).shifted(segment.start), f" !dbg !{free} ")
                )
            added.append(f"!{free} = distinct {scope}")
            for count, edit in enumerate(_tags(function, segment.start, free), 1):
                edits.append(edit)
                if count % _STATEMENTS_PER_STEP == 0:
                    yield
            free += 1
            yield
    text = module_text(module, edits)
    if '!"Debug Info Version"' not in text:
        added += [f'!{free} = !{{i32 2, !"Debug Info Version", i32 3}}', f"!llvm.module.flags = !{{!{free}}}"]
    return "\n".join((text, *added, ""))


def _tags(function: FunctionSource, start: int, scope: int) -> Iterator[Edit]:
    for line, statement in function.body:
        # The location of a debug intrinsic has to agree with its variable's scope.
        if statement.shape.kind is Kind.INSTRUCTION and "@llvm.dbg." not in statement.text:
            location = f"!DILocation(line: {start + line + 1}, column: 1, scope: !{scope})"
            if old := next((each for each in statement.node.attachments if each.kind == "dbg"), None):
                yield Edit(statement.span(old.value, line).shifted(start), location)
            else:
                end = statement.offset(statement.node.end)
                yield Edit(statement.span_between(end, end, line).shifted(start), f", !dbg {location}")


def can_be_stubbed(instruction: Instruction) -> bool:
    is_debug = isinstance(instruction, Call) and (instruction.callee_name or "").startswith("llvm.dbg.")
    return (
        not (instruction.is_terminator or is_debug)
        and instruction.opcode not in _NEVER_STUBBED
        and (instruction.type is types.VOID or _fits_in_memory(instruction.type))
    )


def stubs(instructions: Sequence[Instruction]) -> Iterator[Edit]:
    """Replaces the instructions by memory accesses, so that the code around them is still compiled.

    `%c = fdiv float %a, %b` becomes volatile stores of `%a` and `%b`, unless those are stubbed too, and a
    volatile load of `%c`.
    """
    stubbed = set(instructions)
    for instruction in instructions:
        parts = [
            f"store volatile {value.type.text} {value.text}, {_ANYWHERE}"
            for value in dict.fromkeys(instruction.inputs)
            if isinstance(value, Instruction) and value not in stubbed and _fits_in_memory(value.type)
        ]
        if instruction.name is not None:
            parts.append(f"{instruction.text} = load volatile {instruction.type.text}, {_ANYWHERE}")
        span = instruction.span_of(instruction.statement.node)
        yield Edit(span.shifted(instruction.function.scope.segment.start), " ".join(parts))


def globals_named_by(instruction: Instruction) -> list[str]:
    """Without the `@`. Those inside constant expressions count."""
    statement = instruction.statement
    keys = map(statement.key_of, statement.shape.module_mentions)
    return [key[1:] for key in keys if key[0] == "@"]


def _fits_in_memory(type: types.Type) -> bool:
    return type is not types.UNKNOWN and not type.text.startswith(("void", "token", "label", "target"))
