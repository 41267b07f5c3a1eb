"""Rewrites valid IR in ways that must not change what the rules make of it."""

import re

from tests.support.ir import document_of, functions_of
from wavelens.amdgpu.calls import intrinsic_of
from wavelens.amdgpu.intrinsics import base_name
from wavelens.ir.function import Block
from wavelens.syntax import types
from wavelens.text.buffer import Buffer
from wavelens.text.span import SegmentEdit, SegmentSpan


def _edited(text, edits_in):
    edits = [
        edit.shifted(function.scope.segment.start)
        for function in functions_of(text)
        for edit in edits_in(function)
    ]
    return Buffer(text).edited(edits)


def _before(span, text):
    return SegmentEdit(SegmentSpan(*span[:2], *span[:2]), text)


def _after(span, text):
    return SegmentEdit(SegmentSpan(*span[2:], *span[2:]), text)


def _opening_brace(function):
    line, header = function.source.header
    span = header.span(header.node, line)
    return SegmentSpan(span.end_line, span.end_column - 1, span.end_line, span.end_column)


def numbered(text):
    def edits_in(function):
        for number, each in enumerate(function.named()):
            if isinstance(each, Block):
                if each.label:
                    yield SegmentEdit(each.span, str(number))
            elif each.name_span:
                yield SegmentEdit(each.name_span, f"%{number}")
            yield from (SegmentEdit(use.span, f"%{number}") for use in function.references.get(each.name, ()))

    return _edited(text, edits_in)


def implicitly_numbered(text):
    return re.sub(r"(?m)^\d+:|(?<=  )%\d+ = ", "", numbered(text))


def with_debug_info(text, records=True):
    """Gives every instruction a location, and describes every result by a record or by the older call."""
    nodes = [
        "!llvm.dbg.cu = !{!9000}",
        "!llvm.module.flags = !{!9002}",
        "!9000 = distinct !DICompileUnit(language: DW_LANG_C, file: !9001)",
        '!9001 = !DIFile(filename: "a.c", directory: "")',
        '!9002 = !{i32 2, !"Debug Info Version", i32 3}',
        "!9003 = !DISubroutineType(types: !{})",
    ]

    def edits_in(function):
        scope, place, variable = (f"!{9000 + len(nodes) + offset}" for offset in range(3))
        nodes.append(
            f"{scope} = distinct !DISubprogram(type: !9003, spFlags: DISPFlagDefinition, unit: !9000)"
        )
        nodes.append(f"{place} = !DILocation(line: 1, scope: {scope})")
        nodes.append(f'{variable} = !DILocalVariable(name: "v", scope: {scope})')
        yield _before(_opening_brace(function), f"!dbg {scope} ")
        for each in function.instructions:
            addition = f", !dbg {place}"
            if each.name and each.opcode != "phi" and not each.is_terminator and each.type is not types.TOKEN:
                parts = (each.typed_text, variable, "!DIExpression()")
                wrapped = ", ".join(f"metadata {part}" for part in parts)
                call = f"call void @llvm.dbg.value({wrapped}), !dbg {place}"
                addition += f"\n    #dbg_value({', '.join(parts)}, {place})" if records else f"\n  {call}"
            yield _after(each.span_of(each.statement.node), addition)

    body = _edited(text, edits_in)
    declaration = [] if records else ["declare void @llvm.dbg.value(metadata, metadata, metadata)"]
    return "\n".join([body, *declaration, *nodes, ""])


def with_debug_calls(text):
    return with_debug_info(text, records=False)


def with_convergence_tokens(text, llvm):
    """Gives each convergent call a token of its own. LLVM says which intrinsics are convergent."""
    printed = llvm.opt(text, "verify").stdout
    declared = re.findall(r"; Function Attrs: convergent.*\ndeclare [^@]*@([\w.]+)", printed)
    convergent = {base_name(name) or name for name in declared}

    def edits_in(function):
        if any(call.bundles for call in function.calls):
            return
        for number, call in enumerate(function.calls):
            if (intrinsic_of(call) or call.callee_name) in convergent or "convergent" in call.attributes:
                anchor = f"%token{number} = call token @llvm.experimental.convergence.anchor()\n  "
                yield _before(call.span, anchor)
                yield _after(call.span, f' [ "convergencectrl"(token %token{number}) ]')

    return _edited(text, edits_in)


def with_declarations(text):
    """Declares each callee that is not declared yet."""
    module = document_of(text).modules[0]
    declarations = {
        f"declare {call.type} @{call.callee_name}({', '.join(str(a.type) for a in call.arguments)})\n": None
        for function in functions_of(text)
        for call in function.calls
        if call.callee_name and not module.definition(f"@{call.callee_name}")
    }
    return text + "".join(declarations)


def with_comments(text):
    """Ends each statement with a comment of its own."""

    def edits_in(function):
        for line, statement in function.source.body:
            yield _after(statement.span(statement.node, line), f" ; keep {function.name} {line}")

    return _edited(text, edits_in)
