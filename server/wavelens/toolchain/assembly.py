"""Reads the assembly that llc prints for AMDGPU. Any text is accepted: what is not understood is skipped."""

import re

from wavelens.amdgpu.machine_code import MachineFunction, MachineInstruction
from wavelens.engine.steps import Steps
from wavelens.ir.debug_info import Frame, Frames
from wavelens.toolchain.assembly_figures import FILE, LOCATION, NUMBER, file_of, functions_in

_LINES_PER_STEP = 2000
_LABEL = re.compile(r'("[^"]*+"|[\w.$]++):\s*+')
_CALLER = re.compile(rf"@\[ ([^\[\]]{{1,1000}}?):{NUMBER}(?::{NUMBER})?(?= )")
_SPILL = re.compile(rf"\b{NUMBER}-byte (?:Folded )?(Spill|Reload)")
_CLAUSE = re.compile(r"s_clause 0x([0-9a-f]{1,2})\b")
# llc says in a comment which loop each block is in, or that it heads one.
_LOOP = re.compile(r"in Loop: Header=(?P<header>\w++)|This (?P<inner>Inner )?Loop Header")
# The labels that only debug information needs.
_BOOKKEEPING = (".Ltmp", ".Lfunc_", ".Lline_")


def read_assembly(text: str) -> Steps[list[MachineFunction]]:
    """The functions, in order. An instruction's `frames` are what its `.loc` says, and it has no `lines`."""
    files = {directive[1]: file_of(directive) for directive in FILE.finditer(text)}
    functions = []
    for figures in functions_in(text):
        reader = _BodyReader(files)
        for number, line in enumerate(text[figures.start : figures.end].split("\n"), 1):
            reader.read(line.strip())
            if number % _LINES_PER_STEP == 0:
                yield
        instructions, headers = tuple(reader.instructions), frozenset(reader.innermost_headers)
        functions.append(MachineFunction(figures.name, instructions, figures.resources, None, headers))
        yield
    return functions


class _BodyReader:
    def __init__(self, files: dict[str, Frame]) -> None:
        self.instructions: list[MachineInstruction] = []
        self.innermost_headers: set[str] = set()
        self._files = files
        self._frames: Frames = ()
        self._labels: list[str] = []
        self._block = self._loop = ""
        self._clause_moves: list[dict[str, int]] = []

    def read(self, line: str) -> None:
        if label := _LABEL.match(line):
            line = line[label.end() :]
            if label[1].startswith(".LBB"):
                self._block, self._loop = label[1], ""
            if not label[1].startswith(_BOOKKEEPING):
                self._labels.append(label[1])
        if line.startswith("."):
            self._read_directive(line)
        elif line.startswith(";"):
            self._read_comment(line)
        elif line[:1].isalpha():
            self._read_instruction(line)

    def _read_comment(self, line: str) -> None:
        if line.startswith("; %bb."):
            self._block, self._loop = line[2:].partition(":")[0], ""
        if loop := _LOOP.search(line):
            self._loop = f".L{loop['header']}" if loop["header"] else self._block
            if loop["inner"]:
                self.innermost_headers.add(self._loop)

    def _read_directive(self, line: str) -> None:
        if found := LOCATION.match(line):
            file = self._files.get(found[1])
            callers = (
                Frame("", name, int(at), int(column or 0)) for name, at, column in _CALLER.findall(line)
            )
            place = file._replace(line=int(found[2]), column=int(found[3] or 0)) if file else None
            self._frames = (place, *callers) if place else ()

    def _read_instruction(self, line: str) -> None:
        text, _, comment = line.partition(";")
        moved = {kind: int(size) for size, kind in _SPILL.findall(comment)} if "-byte" in comment else {}
        if clause := moved and _CLAUSE.match(text):
            # The comment is on the clause, and gives the total of its members.
            count = int(clause[1], 16) + 1
            self._clause_moves, moved = [{kind: size // count for kind, size in moved.items()}] * count, {}
        elif self._clause_moves and text.startswith(("scratch_", "buffer_")):
            moved = self._clause_moves.pop()
        self.instructions.append(
            MachineInstruction(
                " ".join(text.split()),
                tuple(self._labels),
                self._frames,
                spilled_bytes=moved.get("Spill", 0),
                reloaded_bytes=moved.get("Reload", 0),
                loop=self._loop,
            )
        )
        self._labels = []
