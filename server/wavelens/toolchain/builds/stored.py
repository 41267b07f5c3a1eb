"""One build on disk: a file of IR, and what lies beside it. Each file is read when it is first needed."""

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from enum import Enum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from wavelens.amdgpu.machine_code import Resources
from wavelens.amdgpu.occupancy import Limit, at_launch, limit_of
from wavelens.ir.debug_info import Frame
from wavelens.ir.kernel_names import SourceArgument
from wavelens.text.limits import MAX_FILE_BYTES
from wavelens.toolchain.assembly_figures import FunctionFigures, first_place, functions_in, is_complete
from wavelens.toolchain.debug_summary import DebugSummary, summary_of
from wavelens.toolchain.errors import ToolchainError
from wavelens.toolchain.files import read_head, read_neighbour, read_ordinary_file
from wavelens.toolchain.triton_ir import arguments_in, block_shapes_in
from wavelens.toolchain.triton_metadata import Metadata, Option, OtherBackend, metadata_beside

# clang names the target within the first few lines.
_HEAD_BYTES = 4000
# Triton adds two pointers to scratch memory. Older versions add fewer, so the count is then too low.
_HIDDEN_ARGUMENTS = 2


class FileStamp(NamedTuple):
    written_ns: int
    size: int


class BuildStamp(NamedTuple):
    """None for a file that is not there."""

    ir: FileStamp | None
    assembly: FileStamp | None = None
    metadata: FileStamp | None = None


class Fault(Enum):
    """Why a build is skipped. Each value is shown to the user, after "a build"."""

    UNFINISHED = "whose files are missing, cut short or malformed"
    OTHER_BACKEND = "for another backend than AMD's"
    NO_LINES = "with no line information"


class Kernel(NamedTuple):
    """One kernel of one build."""

    function: str
    path: Path
    """Of the build's IR."""
    place: Frame | None
    mcpu: str | None
    options: dict[str, Option]
    resources: Resources = Resources()
    limited_by: Limit | None = None
    blocks: tuple[str, ...] = ()
    arguments: tuple[SourceArgument, ...] = ()


def stamp_of_build(ir_path: str) -> BuildStamp:
    stem, suffix = os.path.splitext(ir_path)
    neighbours = (f"{stem}.amdgcn", f"{stem}.json") if suffix == ".llir" else ()
    return BuildStamp(*map(_stamp_of_file, (ir_path, *neighbours)))


def skipped_in_words(skipped: Iterable[tuple[Path, Fault]]) -> list[str]:
    """One message for each kind of fault, however many builds have it."""
    by_fault = defaultdict(list)
    for path, fault in skipped:
        by_fault[fault].append(path)
    return [
        f"skipped a build {fault.value}: {first}"
        if not others
        else f"skipped {len(others) + 1:,} builds {fault.value}, such as {first}"
        for fault, (first, *others) in by_fault.items()
    ]


class StoredBuild:
    """It holds for as long as its `stamp` does, and keeps no file's text."""

    def __init__(self, path: Path, stamp: BuildStamp) -> None:
        self.path = path
        self.stamp = stamp
        self.written_ns = stamp.ir.written_ns if stamp.ir else 0
        self.is_ir_alone = path.suffix == ".ll"

    @cached_property
    def summary(self) -> DebugSummary | None:
        try:
            # A workspace may hold thousands of files of IR for other targets.
            if self.is_ir_alone and b'target triple = "amdg' not in read_head(self.path, _HEAD_BYTES):
                return None
            return summary_of(read_ordinary_file(self.path, MAX_FILE_BYTES))
        except OSError:
            return None

    @property
    def mcpu(self) -> str | None:
        if isinstance(self._metadata, Metadata):
            return self._metadata.cpu
        return next((each.mcpu for each in self.kernels), None)

    @property
    def fault(self) -> Fault | None:
        """What shows without reading the assembly. If that is malformed, there are no `kernels`."""
        if isinstance(self._metadata, Fault):
            return self._metadata
        if self.is_ir_alone or self.stamp.assembly:
            return None
        return Fault.OTHER_BACKEND if os.path.exists(self.path.with_suffix(".ptx")) else Fault.UNFINISHED

    @cached_property
    def kernels(self) -> list[Kernel]:
        if self.is_ir_alone:
            summary = self.summary or DebugSummary({}, (), {}, None, {})
            return [
                Kernel(name, self.path, place, summary.cpu, {}) for name, place in summary.kernels.items()
            ]
        assembly = "" if self.fault else self._neighbour(".amdgcn")
        functions = functions_in(assembly)
        if not is_complete(assembly, functions):
            return []
        triton_ir = self._neighbour(".ttgir")
        blocks, arguments = block_shapes_in(triton_ir), arguments_in(triton_ir)
        return [
            self._kernel(each, self._place_of(each, assembly), bool(triton_ir))._replace(
                blocks=blocks, arguments=arguments
            )
            for each in functions
            if each.is_kernel
        ]

    def count_of_arguments(self, function: str) -> int:
        """Those of a Triton kernel that the author passes, and that did not become constants."""
        recorded = next((each.arguments for each in self.kernels if each.function == function), ())
        in_ir = self.summary.numbered_arguments.get(function, 0) if self.summary else 0
        return len(recorded) or in_ir - _HIDDEN_ARGUMENTS

    def _place_of(self, function: FunctionFigures, assembly: str) -> Frame | None:
        place = first_place(assembly, function)
        # Now and then the assembly does not say where the kernel is defined, and only the IR does.
        if place and place.column and self.summary:
            return self.summary.kernels.get(function.name, place)
        return place

    def _kernel(self, function: FunctionFigures, place: Frame | None, is_triton: bool) -> Kernel:
        resources, occupant, options = function.resources, function.occupant, {}
        if isinstance(metadata := self._metadata, Metadata):
            options = metadata.options
            if occupant:
                occupant = occupant._replace(workgroup_lanes=metadata.lanes)
                resources = at_launch(resources, occupant, metadata.lds_bytes)
        elif is_triton:
            # Triton allocates all its LDS at launch, and only its metadata says how much.
            resources = resources._replace(lds_bytes=None)
        mcpu, limit = (occupant.processor.name, limit_of(resources, occupant)) if occupant else (None, None)
        return Kernel(function.name, self.path, place, mcpu, options, resources, limit)

    @cached_property
    def _metadata(self) -> Metadata | Fault | None:
        try:
            metadata = metadata_beside(self.path) if self.stamp.metadata else None
        except ToolchainError:
            return Fault.UNFINISHED
        return Fault.OTHER_BACKEND if isinstance(metadata, OtherBackend) else metadata

    def _neighbour(self, suffix: str) -> str:
        with suppress(ToolchainError):
            return read_neighbour(self.path, suffix, MAX_FILE_BYTES) or ""
        return ""


def without_dumped_copies(builds: list[StoredBuild]) -> list[StoredBuild]:
    """Triton's dump folder repeats builds of its cache, but without their metadata."""

    def identity(build: StoredBuild) -> tuple[object, ...]:
        ir, assembly, _ = build.stamp
        return build.path.name, ir and ir.size, assembly and assembly.size

    cached = {identity(each) for each in builds if each.stamp.metadata}
    return [each for each in builds if each.stamp.metadata or identity(each) not in cached]


def _stamp_of_file(path: str) -> FileStamp | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return FileStamp(status.st_mtime_ns, status.st_size)
