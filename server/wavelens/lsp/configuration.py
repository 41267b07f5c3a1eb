"""Each file's settings: the nearest `wavelens.toml`, the editor's, the picker's choice and Triton's cache."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from wavelens.engine.config_file import nearest_config, read_config
from wavelens.engine.settings import TARGET_KEYS, Settings
from wavelens.lsp.disk import path_of, stamp_of
from wavelens.lsp.server import Server
from wavelens.toolchain.triton_cache import with_cached_launch

# `llc` is read only at start-up, by the compiler.
_OTHERS_KEYS = ("server", "trace", "llc")


class Configuration:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._from_editor: dict[str, Any] = {}
        self._misnames_target = False
        self._reported: dict[Path | None, list[str]] = {}
        self._stamps: dict[str, object] = {}

    def set_editor_settings(self, section: object) -> None:
        given = _kebab_cased(section) if isinstance(section, Mapping) else {}
        self._from_editor = {key: value for key, value in given.items() if key not in _OTHERS_KEYS}
        _, problems = Settings().updated(self._from_editor)
        target = {key: value for key, value in given.items() if key in TARGET_KEYS}
        self._misnames_target = bool(Settings().updated(target)[1])
        self._report(None, _with_default([f"setting {problem}" for problem in problems]))

    def settings_for(self, uri: str) -> Settings:
        path = path_of(uri)
        self._stamps[uri] = _stamps(path)
        config = _config_of(path)
        settings, problems = read_config(config)
        if config:
            self._report(config, _with_default(problems))
        settings, _ = settings.updated(self._from_editor)
        if file := self._server.files.get(uri):
            settings = replace(settings, chosen_mcpu=file.chosen_mcpu, chosen_wave_size=file.chosen_wave_size)
        settings, problem = with_cached_launch(settings, path)
        if problem or self._misnames_target:
            settings = replace(settings, has_faults=True)
        if path and (problem or path in self._reported):
            self._report(path, [problem] if problem else [])
        return settings

    def has_changed_on_disk(self) -> bool:
        """Whether a file that holds an open document's settings has appeared, gone or changed."""
        files = self._server.files
        self._stamps = {uri: stamp for uri, stamp in self._stamps.items() if uri in files}
        return any(self._stamps.get(uri) != _stamps(file.path) for uri, file in files.items())

    def _report(self, source: Path | None, problems: list[str]) -> None:
        """Each problem once, for as long as it lasts."""
        for problem in problems:
            if problem not in self._reported.get(source, ()):
                self._server.warn(problem)
        self._reported[source] = problems


def _with_default(problems: list[str]) -> list[str]:
    return [f"{problem}. Using the default." for problem in problems]


def _config_of(path: Path | None) -> Path | None:
    return nearest_config(path.parent) if path else None


def _stamps(path: Path | None) -> object:
    """Of the files that a document's settings are read from."""
    launch = path.with_suffix(".json") if path and path.suffix == ".llir" else None
    return stamp_of(_config_of(path)), stamp_of(launch)


def _kebab_cased(section: Mapping[str, Any]) -> dict[str, Any]:
    """Null and the empty string are an editor's ways of saying "not set"."""
    return {
        re.sub("[A-Z]", lambda capital: f"-{capital[0].lower()}", key).replace("_", "-"): (
            _kebab_cased(value) if isinstance(value, Mapping) else value
        )
        for key, value in section.items()
        # Lua cannot tell an empty table from an empty list.
        if value is not None and value != "" and not (key == "hints" and value == [])
    }
