"""Which llc to run, and its caps.

These are no part of `Settings`, so that no `wavelens.toml`, workspace setting or file can reach them.
"""

from typing import NamedTuple


class LlcOptions(NamedTuple):
    path: str | None = None
    """An absolute path, or a name to look for on `PATH`."""
    timeout_seconds: float = 120
    """For one request, with all the runs that it takes."""
    memory_megabytes: int = 4096
