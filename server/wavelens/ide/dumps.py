"""A dump beside the one before it, for an editor's diff view."""

from collections.abc import Iterator
from typing import NamedTuple

from wavelens.engine.dumps import Dump, DumpedFunction, dumps_in
from wavelens.ir.document import Document


class DumpChange(NamedTuple):
    dump: Dump
    versions: list[tuple[DumpedFunction | None, DumpedFunction | None]]
    """Each function whose text differs from its last dump, before and after. None if it came or went."""

    @property
    def title(self) -> str:
        return pass_title(self.dump)

    @property
    def before(self) -> str:
        return "\n".join("".join(old.lines) for old, _ in self.versions if old)

    @property
    def after(self) -> str:
        return "\n".join("".join(new.lines) for _, new in self.versions if new)


def pass_title(dump: Dump) -> str:
    return dump.banner.pass_name + (f" on @{dump.function}" if dump.function else "")


def dump_changes(document: Document) -> Iterator[DumpChange]:
    """One for each dump that has an earlier one to be compared with."""
    latest: dict[str, DumpedFunction] = {}
    has_seen_module = False
    for dump in (each for each in dumps_in(document) if each.is_read):
        is_whole = dump.module.is_whole
        names = {**latest, **dump.functions} if is_whole else dump.functions
        pairs = [(latest.get(name), dump.functions.get(name)) for name in names]
        if has_seen_module or any(old for old, _ in pairs):
            yield DumpChange(
                dump, [(old, new) for old, new in pairs if not (old and new and old.lines == new.lines)]
            )
        latest = dict(dump.functions) if is_whole else latest | dump.functions
        has_seen_module |= is_whole
