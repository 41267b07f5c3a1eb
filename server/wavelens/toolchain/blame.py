"""Finds the place in the IR that makes llc fail."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.analysis.facts import Facts
from wavelens.engine.steps import Steps
from wavelens.ir.copies import can_be_stubbed, globals_named_by, module_text, stubs
from wavelens.ir.function import Function
from wavelens.ir.instructions import Call, Instruction
from wavelens.ir.module import Module
from wavelens.ir.places import header_span, line_of, span_of
from wavelens.syntax.names import NAME, canonical, spell_name
from wavelens.text.span import Span
from wavelens.toolchain.complaints import Complaint, complaints_in
from wavelens.toolchain.errors import ToolchainError
from wavelens.toolchain.llc import Llc

_MAX_RUNS = 40
_INTRINSIC = re.compile(r"[%@](llvm\.[\w.]*\w)")
_PRINTED_GLOBAL = re.compile(rf"ptr (?:addrspace\(\d+\) )?@({NAME})$")
_LEADING_SYMBOL = re.compile(r"(\S+): ")


class Blame:
    """For one module. All its searches share one budget of runs."""

    def __init__(self, module: Module, functions: dict[str, Facts], llc: Llc, flags: Sequence[str]) -> None:
        self._module = module
        self._functions = {name: facts.function for name, facts in functions.items()}
        self._llc = llc
        self._flags = flags
        self._runs = 0

    def place_of(self, complaint: Complaint) -> Steps[Span]:
        named = self._functions.get(complaint.function or "")
        # llc puts a complaint about a whole function on its header, though one instruction may cause it.
        if complaint.line is not None and not (named and complaint.line == header_span(named).line):
            return self._on_line(complaint.line, complaint.column)
        suspects = [named] if named else list(self._functions.values())
        if span := self._named_global(complaint) or self._lds_user(complaint, named):
            return span
        if not suspects:
            return self._on_line(self._module.start, None)
        guesses = [*_printed_instructions(complaint, suspects)] or _calls_named_in(complaint, suspects)
        if len(guesses) == 1:
            return span_of(guesses[0])
        # Out of time, the reason is still worth having on a less exact line.
        with suppress(ToolchainError):
            if culprit := (yield from self._search(complaint, suspects)):
                return span_of(culprit)
        return span_of(guesses[0]) if guesses else header_span(suspects[0])

    def _on_line(self, line: int, column: int | None) -> Span:
        buffer = self._module.document.buffer
        line = min(line, len(buffer.lines) - 1)
        if column is None:
            for function in self._functions.values():
                if header_span(function).line == line:
                    return header_span(function)
                if function.span.line <= line - function.scope.segment.start <= function.span.end_line:
                    for instruction in function.instructions:
                        if line_of(instruction) == line:
                            return span_of(instruction)
        text = buffer.line(line)
        start = len(text.encode("utf-8", "replace")[: column or 0].decode("utf-8", "ignore"))
        word = re.compile(r"[^\s,()]+|\S").search(text, start)
        return Span(line, word.start(), line, word.end()) if word else Span(line, 0, line, len(text))

    def _named_global(self, complaint: Complaint) -> Span | None:
        """The verifier prints the global at fault below its reason, and the assembler leads with its name."""
        if any(line.startswith(" ") for line in complaint.details):
            return None  # An instruction is printed as well, and that is the more exact place.
        printed = (canonical(found[1]) for found in map(_PRINTED_GLOBAL.match, complaint.details) if found)
        leading = _LEADING_SYMBOL.match(complaint.reason)
        for name in (*printed, *([spell_name(leading[1])] if leading else [])):
            if not name.startswith("llvm.") and (definition := self._module.definition(f"@{name}")):
                return definition.document_span
        return None

    def _lds_user(self, complaint: Complaint, function: Function | None) -> Span | None:
        """When LDS is over its limit, the first use of the largest variable."""
        if function is None or not complaint.reason.startswith("local memory"):
            return None
        scope, layout = function.scope, function.scope.data_layout
        uses = [
            (layout.alloc_size(variable.value_type) or 0, instruction)
            for instruction in function.instructions
            for variable in map(scope.variable, globals_named_by(instruction))
            if variable and variable.address_space == AddressSpace.LDS
        ]
        return span_of(max(uses, key=lambda use: use[0])[1]) if uses else None

    def _search(self, complaint: Complaint, suspects: list[Function]) -> Steps[Instruction | None]:
        """Bisects for the shortest run of leading instructions that still fails for the same reason.

        The rest are stubbed, in a way that keeps the leading ones alive and their operands as they were.
        The last instruction of that run is the culprit. If the empty run fails too, there is none.
        """
        candidates = [each for function in suspects for each in function.instructions if can_be_stubbed(each)]
        others = [
            each
            for function in self._functions.values()
            if function not in suspects
            for each in function.instructions
            if can_be_stubbed(each)
        ]
        passes, fails = -1, len(candidates)
        while fails - passes > 1:
            if self._runs == _MAX_RUNS:
                return None
            self._runs += 1
            kept = (passes + fails) // 2
            text = module_text(self._module, stubs(candidates[kept:] + others))
            finished = yield from self._llc.run(self._flags, text)
            if any(each.reason == complaint.reason for each in complaints_in(finished)):
                fails = kept
            else:
                passes = kept
        return candidates[fails - 1] if fails else None


def _printed_instructions(complaint: Complaint, functions: list[Function]) -> Iterator[Instruction]:
    """Those that read like the last instruction that the verifier printed, which is the one at fault."""
    lines = [line for line in complaint.details if line.startswith(" ")]
    printed = ["".join(line.partition(", !")[0].split()) for line in lines[-1:]]
    for function in functions if printed else ():
        for each in function.instructions:
            text = (f"{each.text}=" if each.name else "") + "".join(each.operation_text.split())
            if text in printed:
                yield each


def _calls_named_in(complaint: Complaint, functions: list[Function]) -> list[Call]:
    named = _INTRINSIC.search("\n".join((complaint.reason, *complaint.details)))
    return [
        call
        for function in (functions if named else ())
        for call in function.calls
        if named and f"{call.callee_name}.".startswith(f"{named[1]}.")
    ]
