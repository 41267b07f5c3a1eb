"""Reads the assembly that llc prints for AMDGPU. Any text is accepted: what is not understood is skipped."""

import re
from collections.abc import Iterator

from wavelens.amdgpu.machine_code import MachineFunction, MachineInstruction, Resources
from wavelens.engine.steps import Steps
from wavelens.ir.debug_info import Frame, Frames
from wavelens.syntax.names import canonical, spell_name

_LINES_PER_STEP = 2000
_NUMBER = r"([0-9]{1,9})\b"
_STRING = r'"((?:[^"\\]|\\.)*+)"'
_TYPE = re.compile(r"\.type\s++(.+?),\s*+@function")
_LABEL = re.compile(r'("[^"]*+"|[\w.$]++):\s*+')
_IR_NAME = re.compile(r';\s*+@("[^"]*+"|[-\w.$]++)')
_FILE = re.compile(rf"\.file\s++{_NUMBER}\s++{_STRING}(?:\s++{_STRING})?")
_LOC = re.compile(rf"\.loc\s++{_NUMBER}\s++{_NUMBER}(?:\s++{_NUMBER})?")
_CALLER = re.compile(rf"@\[ ([^\[\]]{{1,1000}}?):{_NUMBER}(?::{_NUMBER})?(?= )")
_OCTAL = re.compile(rb"\\([0-3][0-7]{2}|.)")
_FIGURE = re.compile(rf";\s*+(\w++)\s*+:\s*+{_NUMBER}(?: bytes.*)?")
_SPILL = re.compile(rf"\b{_NUMBER}-byte (?:Folded )?(Spill|Reload)")
_CLAUSE = re.compile(r"s_clause 0x([0-9a-f]{1,2})\b")
_KERNEL_KEY = re.compile(r"  (?P<opens>[- ]) \.(?P<key>\w++):\s++(?P<value>.*)")
_METADATA_FIGURES = {
    "vgpr_count": "TotalNumVgprs",
    "sgpr_count": "TotalNumSgprs",
    "private_segment_fixed_size": "ScratchSize",
    "group_segment_fixed_size": "LDSByteSize",
    "vgpr_spill_count": "SpilledVgprs",
    "sgpr_spill_count": "SpilledSgprs",
}
# The labels that only debug information needs.
_BOOKKEEPING = (".Ltmp", ".Lfunc_", ".Lline_")


def read_assembly(text: str) -> Steps[list[MachineFunction]]:
    """The functions, in order. An instruction's `frames` are what its `.loc` says, and it has no `lines`."""
    reader = _Reader()
    code, _, metadata = text.partition("\t.amdgpu_metadata")
    for number, line in enumerate(code.split("\n"), 1):
        reader.read(line.strip())
        if number % _LINES_PER_STEP == 0:
            yield
    kernels = {each.get("name", "").strip("'\""): each for each in _kernels(metadata)}
    return [each.finished(kernels.get(each.symbol.strip('"'), {})) for each in reader.functions]


class _Function:
    def __init__(self, symbol: str, name: str) -> None:
        self.symbol = symbol
        self.name = name
        self.instructions: list[MachineInstruction] = []
        self.figures: dict[str, int] = {}

    def finished(self, metadata: dict[str, str]) -> MachineFunction:
        figure = self.figures.get
        for key, name in _METADATA_FIGURES.items():
            if re.fullmatch(_NUMBER, metadata.get(key, "")):
                self.figures.setdefault(name, int(metadata[key]))
        resources = Resources(
            figure("TotalNumVgprs", figure("NumVgprs")),
            figure("TotalNumSgprs", figure("NumSgprs")),
            figure("SpilledVgprs"),
            figure("SpilledSgprs"),
            figure("ScratchSize"),
            figure("LDSByteSize"),
            figure("Occupancy"),
        )
        return MachineFunction(self.name, tuple(self.instructions), resources)


class _Reader:
    def __init__(self) -> None:
        self.functions: list[_Function] = []
        self._files: dict[str, tuple[str, str]] = {}
        self._announced: str | None = None
        self._is_in_code = False
        self._frames: Frames = ()
        self._labels: list[str] = []
        self._clause_moves: list[dict[str, int]] = []

    def read(self, line: str) -> None:
        if label := _LABEL.match(line):
            line = line[label.end() :]
            self._read_label(label[1], line)
        if line.startswith("."):
            self._read_directive(line)
        elif line.startswith(";"):
            if self.functions and not self._is_in_code and (figure := _FIGURE.fullmatch(line)):
                self.functions[-1].figures.setdefault(figure[1], int(figure[2]))
        elif self._is_in_code and line[:1].isalpha():
            self._read_instruction(line)

    def _read_label(self, label: str, rest: str) -> None:
        if label == self._announced:
            # The symbol may be mangled, as `.Lname` is for a private function. The comment is not.
            named = _IR_NAME.match(rest)
            self.functions.append(
                _Function(label, canonical(named[1]) if named else spell_name(label.strip('"')))
            )
            self._announced, self._is_in_code, self._frames, self._labels = None, True, (), []
        elif label.startswith(".Lfunc_end"):
            self._is_in_code = False
        elif self._is_in_code and not label.startswith(_BOOKKEEPING):
            self._labels.append(label)

    def _read_directive(self, line: str) -> None:
        if found := _LOC.match(line):
            file = self._files.get(found[1])
            callers = (
                Frame("", name, int(at), int(column or 0)) for name, at, column in _CALLER.findall(line)
            )
            self._frames = (Frame(*file, int(found[2]), int(found[3] or 0)), *callers) if file else ()
        elif found := _FILE.match(line):
            directory, name = (found[2], found[3]) if found[3] is not None else ("", found[2])
            self._files[found[1]] = (_unescaped(directory), _unescaped(name))
        elif found := _TYPE.match(line[:10_000]):
            self._announced = found[1]
        elif line.startswith(".size"):
            self._is_in_code = False

    def _read_instruction(self, line: str) -> None:
        text, _, comment = line.partition(";")
        moved = {kind: int(size) for size, kind in _SPILL.findall(comment)} if "-byte" in comment else {}
        if clause := moved and _CLAUSE.match(text):
            # The comment is on the clause, and gives the total of its members.
            count = int(clause[1], 16) + 1
            self._clause_moves, moved = [{kind: size // count for kind, size in moved.items()}] * count, {}
        elif self._clause_moves and text.startswith(("scratch_", "buffer_")):
            moved = self._clause_moves.pop()
        self.functions[-1].instructions.append(
            MachineInstruction(
                " ".join(text.split()),
                tuple(self._labels),
                self._frames,
                spilled_bytes=moved.get("Spill", 0),
                reloaded_bytes=moved.get("Reload", 0),
            )
        )
        self._labels = []


def _kernels(metadata: str) -> Iterator[dict[str, str]]:
    """The entries of `amdhsa.kernels`. LLVM always indents them alike, so their keys need no YAML parser."""
    kernel: dict[str, str] = {}
    for found in filter(None, map(_KERNEL_KEY.match, metadata.split("\n"))):
        if found["opens"] == "-":
            yield kernel
            kernel = {}
        kernel[found["key"]] = found["value"].strip()
    yield kernel


def _unescaped(text: str) -> str:
    """The assembler writes each byte outside ASCII as three octal digits."""
    raw = text.encode("utf-8", "replace")
    raw = _OCTAL.sub(lambda escape: bytes([int(escape[1], 8)]) if len(escape[1]) == 3 else escape[1], raw)
    return raw.decode("utf-8", "surrogateescape")
