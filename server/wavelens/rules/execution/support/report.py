"""The parts of a bug report: who did it, to which element, where in the source, and how to see it again."""

import posixpath
import re
from collections.abc import Sequence

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.analysis.author_names import SourceNames
from wavelens.analysis.lanes import lane_ranges
from wavelens.ir.debug_info import DebugInfo
from wavelens.machine.checkers.faults import Sighting, Sink, Site, Storage
from wavelens.machine.events import Kind, Use
from wavelens.rewrite.plan import Fix
from wavelens.rules.execution.support.run_rule import Evidence
from wavelens.rules.rule import Finding, Note
from wavelens.syntax.types import ArrayType

VERBS = {Kind.LOAD: "reads", Kind.STORE: "writes", Kind.UPDATE: "updates"}
_USES = {
    Use.ADDRESS: "an address",
    Use.BRANCH: "a branch",
    Use.GLOBAL_STORE: "a global store",
    Use.BUFFER_SIZE: "a buffer's size",
    Use.RETURN: "the result",
}
# C++ mangles `s`, a `__shared__` variable of `void f()`, as `_ZZ1fvE1s`.
_LOCAL_STATIC = re.compile(r"@_ZZ\w+E([0-9]+)([A-Za-z_]\w*)")


class Report:
    """Words for one sighting."""

    def __init__(self, evidence: Evidence, sighting: Sighting) -> None:
        self.facts = evidence.facts
        self.launch = sighting.launch
        self._evidence = evidence
        self._debug_info = DebugInfo(self.facts.function.scope)

    def finding(
        self,
        site: Site,
        message: str,
        notes: Sequence[Note] = (),
        fix: Fix | None = None,
        detail: object = None,
    ) -> Finding:
        if command := self._evidence.command_for(self.launch):
            message += f"; to see it: `{command}`"
        return Finding(site.in_kernel, message, fix, notes, detail)

    def note(self, site: Site, message: str) -> Note:
        return Note(site.in_kernel.span, message + self.at(site))

    def wave_of(self, item: int) -> int:
        return item // self.launch.wave_size

    def who(self, item: int) -> str:
        wave, lane = divmod(item, self.launch.wave_size)
        return f"lane {lane} of wave {wave}{self._in_group()}"

    def all_of(self, items: Sequence[int]) -> str:
        """Such as `work-items 128-255`."""
        chosen = set(items)
        ranges = lane_ranges([item in chosen for item in range(max(items) + 1)])
        return ranges.replace("lane", "work-item") + self._in_group()

    def at(self, site: Site) -> str:
        """Such as ` at k.hip:7`, or ` in @helper`, or nothing."""
        chain = (each.attachments.get("dbg") for each in (site.instruction, *reversed(site.callers)))
        frames = [frame for each in chain for frame in self._debug_info.frames(each) if frame.line]
        if not frames:
            return f" in `@{site.instruction.function.name}`" if site.callers else ""
        # The innermost frame may lie in a library, and the outermost alone may be a call of something large.
        inner, outer = (f"{posixpath.basename(each.path)}:{each.line}" for each in (frames[0], frames[-1]))
        return f" at {inner}" if inner == outer else f" at {inner} (from {outer})"

    def reaches(self, sink: Sink) -> str:
        return f"reaches {_USES[sink.use]}{self.at(sink.site)}"

    def sink_note(self, sink: Sink) -> Note:
        return Note(sink.site.in_kernel.span, f"the value {self.reaches(sink)}")

    def array(self, storage: Storage, site: Site) -> str:
        name = self.bare_name(storage, site)
        return f"`{name}`" if storage.name.startswith(("@", "%")) else name

    def bare_name(self, storage: Storage, site: Site) -> str:
        if (mangled := _LOCAL_STATIC.fullmatch(storage.name)) and int(mangled[1]) <= len(mangled[2]):
            return mangled[2][: int(mangled[1])]
        may_be_callees = storage.space is AddressSpace.PRIVATE and site.callers
        return storage.name if may_be_callees else self.facts.get(SourceNames).in_message(storage.name)

    def element(self, storage: Storage, offset: int, site: Site) -> str:
        """Such as `@tile[3][16]`, or `byte 64 of %out` where the type does not say."""
        scope, type, indexes, rest = self.facts.function.scope, storage.type, "", offset
        layout = scope.data_layout
        while type and isinstance(array := scope.resolve(type), ArrayType) and array.count:
            type = array.element
            index, rest = divmod(rest, layout.alloc_size(type) or 1)
            indexes += f"[{index}]"
        if indexes or (storage.type and storage.size and not offset):
            return f"`{self.bare_name(storage, site)}{indexes}`"
        return f"byte {offset:,} of {self.array(storage, site)}"

    def _in_group(self) -> str:
        group = self.launch.only_group
        axes = max((axis for axis, count in enumerate(self.launch.grid, 1) if count > 1), default=1)
        return f" in work-group {','.join(map(str, group[:axes]))}" if group else ""
