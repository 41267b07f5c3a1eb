"""Each file's settings: the nearest `wavelens.toml`, then the flags."""

import os
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from wavelens.cli.errors import UsageError, complain
from wavelens.cli.files import folder_of, read_source
from wavelens.engine import settings as readers
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.config_file import nearest_config, read_config
from wavelens.engine.settings import SettingError, Settings

_FLAGS: dict[str, tuple[str, Callable[[object], object]]] = {
    "mcpu": ("chosen_mcpu", readers.read_cpu),
    "wave_size": ("chosen_wave_size", readers.read_wave_size),
    "workgroup_size": ("chosen_workgroup_size", readers.read_workgroup_size),
    "llvm_version": ("llvm_version", readers.read_llvm_version),
    "select": ("select", readers.read_selection),
    "extend_select": ("extend_select", readers.read_selection),
    "ignore": ("ignore", readers.read_rule_names),
    "source_map": ("source_map", readers.read_source_map),
    "unsafe_fixes": ("unsafe_fixes", bool),
    "fix_tests": ("fix_tests", bool),
}


class Configuration:
    def __init__(self, options: Namespace) -> None:
        self._flags: dict[str, Any] = {}
        for name, (setting, read) in _FLAGS.items():
            value = getattr(options, name, None)
            if value is not None and value is not False:
                try:
                    self._flags[setting] = read(value)
                except SettingError as error:
                    raise UsageError(f"--{name.replace('_', '-')}: {error}") from None
        self._read_config = cache(read_config)

    def settings_for(self, path: str) -> tuple[Settings, list[str]]:
        """With a message for each fault in the configuration file."""
        folder = folder_of(path)
        stored, problems = self._read_config(folder and nearest_config(folder))
        flags = self._flags
        # What is selected on the command line runs, whatever the file says; other lists add to the file's.
        base = replace(stored, extend_select=(), ignore=()) if "select" in flags else stored
        wanted = flags.get("extend_select", ())
        lists = {
            "extend_select": base.extend_select + wanted,
            "ignore": (*(name for name in base.ignore if name not in wanted), *flags.get("ignore", ())),
            "source_map": (
                *(
                    (old, os.path.abspath(os.path.expanduser(new)))
                    for old, new in flags.get("source_map", ())
                ),
                *base.source_map,
            ),
        }
        return _with_cache(replace(base, **(flags | lists)), path), problems


def _with_cache(settings: Settings, path: str) -> Settings:
    if not path.endswith(".llir"):
        return settings
    # Imported late, since most runs read no file of Triton's cache.
    from wavelens.toolchain.triton_cache import with_cached_launch

    settings, remark = with_cached_launch(settings, Path(path))
    if remark:
        complain(remark)
        return replace(settings, has_faults=True)
    return settings


def open_one(path: str, options: Namespace) -> Analyzer:
    settings, problems = Configuration(options).settings_for(path)
    if problems:
        raise UsageError("; ".join(problems))
    return Analyzer(read_source(path).text, settings, path=path)
