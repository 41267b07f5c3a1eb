"""Each file's settings: the nearest `wavelens.toml`, then the editor's, then the picker's choice."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from wavelens.engine.config_file import nearest_config, read_config
from wavelens.engine.settings import Settings
from wavelens.lsp.open_file import path_of
from wavelens.lsp.server import Server

_CLIENT_KEYS = ("server", "trace")


class Configuration:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._from_editor: dict[str, Any] = {}
        self._reported: dict[Path | None, list[str]] = {}
        self._stamps: dict[str, object] = {}

    def set_editor_settings(self, section: object) -> None:
        given = _kebab_cased(section) if isinstance(section, Mapping) else {}
        self._from_editor = {key: value for key, value in given.items() if key not in _CLIENT_KEYS}
        self._report(None, [f"setting {problem}" for problem in Settings().updated(self._from_editor)[1]])

    def settings_for(self, uri: str) -> Settings:
        config = _config_of(path_of(uri))
        self._stamps[uri] = _stamp(config)
        settings, problems = read_config(config)
        if config:
            self._report(config, problems)
        settings, _ = settings.updated(self._from_editor)
        if file := self._server.files.get(uri):
            return replace(settings, chosen_mcpu=file.chosen_mcpu, chosen_wave_size=file.chosen_wave_size)
        return settings

    def has_changed_on_disk(self) -> bool:
        """Whether the `wavelens.toml` of an open file has appeared, gone or changed since it was read."""
        files = self._server.files
        self._stamps = {uri: stamp for uri, stamp in self._stamps.items() if uri in files}
        return any(self._stamps.get(uri) != _stamp(_config_of(file.path)) for uri, file in files.items())

    def _report(self, source: Path | None, problems: list[str]) -> None:
        """Each problem once, for as long as it lasts."""
        for problem in problems:
            if problem not in self._reported.get(source, ()):
                self._server.warn(f"{problem}. Using the default.")
        self._reported[source] = problems


def _config_of(path: Path | None) -> Path | None:
    return nearest_config(path.parent) if path else None


def _stamp(path: Path | None) -> object:
    """Differs whenever the file does."""
    try:
        return path and (path, (status := path.stat()).st_mtime_ns, status.st_size)
    except OSError:
        return None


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
