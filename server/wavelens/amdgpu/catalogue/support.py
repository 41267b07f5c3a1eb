"""What LLVM 22's backend did with a probe, for each processor and wave size.

A row of verdicts has one character for each column of `COLUMNS`.
"""

from enum import Enum
from functools import cache
from typing import NamedTuple

from wavelens.amdgpu.processors import PROCESSORS, Processor
from wavelens.amdgpu.tables import read_table

_PROBED_FOR = {name: PROCESSORS[each.probed_as] for name, each in PROCESSORS.items() if each.probed_as}


class Support(Enum):
    """From best to worst."""

    COMPILES = "+"
    UNKNOWN = "?"
    MISCOMPILED = "!"
    """llc succeeds, but prints an instruction that the processor does not have."""
    REJECTED = "-"

    @property
    def is_lacking(self) -> bool:
        return self in (Support.MISCOMPILED, Support.REJECTED)


class Column(NamedTuple):
    processor: Processor
    wave_size: int

    def __str__(self) -> str:
        return f"{self.processor}/{self.wave_size}"


COLUMNS = [Column(each, size) for each in dict.fromkeys(_PROBED_FOR.values()) for size in each.wave_sizes]

table = cache(read_table)


def probed_processors() -> list[Processor]:
    """Those that the tables have verdicts for, oldest first."""
    return [each for each in PROCESSORS.values() if each.name in _PROBED_FOR]


@cache
def support_in(row: str | None, processor: Processor | None, wave_size: int | None = None) -> Support:
    """Reads one verdict from a row. With no `wave_size`, it is the best of the processor's."""
    verdicts = [row[index] for index in columns_for(processor, wave_size)] if row else []
    return next((each for each in Support if each.value in verdicts), Support.UNKNOWN)


@cache
def columns_for(processor: Processor | None, wave_size: int | None) -> list[int]:
    """The places in a row that speak for the processor."""
    probed = _PROBED_FOR.get(processor.name) if processor else None
    return [
        index
        for index, column in enumerate(COLUMNS)
        if column.processor == probed and wave_size in (None, column.wave_size)
    ]
