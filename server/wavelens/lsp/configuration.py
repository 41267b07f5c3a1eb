"""Each file's settings: the nearest `wavelens.toml`, then the editor's, then the picker's choice."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pygls.uris import to_fs_path

from wavelens.engine.config_file import nearest_config, read_config
from wavelens.engine.settings import Settings
from wavelens.lsp.server import Server

_CLIENT_KEYS = ("server", "trace")


class Configuration:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._from_editor: dict[str, Any] = {}
        self._reported: dict[Path | None, list[str]] = {}

    def set_editor_settings(self, section: object) -> None:
        given = _kebab_cased(section) if isinstance(section, Mapping) else {}
        self._from_editor = {key: value for key, value in given.items() if key not in _CLIENT_KEYS}
        self._report(None, [f"setting {problem}" for problem in Settings().updated(self._from_editor)[1]])

    def settings_for(self, uri: str) -> Settings:
        path = to_fs_path(uri) if uri.startswith("file:") else None
        config = nearest_config(Path(path).parent) if path else None
        settings, problems = read_config(config)
        if config:
            self._report(config, problems)
        settings, _ = settings.updated(self._from_editor)
        if file := self._server.files.get(uri):
            return replace(settings, chosen_mcpu=file.chosen_mcpu, chosen_wave_size=file.chosen_wave_size)
        return settings

    def _report(self, source: Path | None, problems: list[str]) -> None:
        """Each problem once, for as long as it lasts."""
        for problem in problems:
            if problem not in self._reported.get(source, ()):
                self._server.warn(f"{problem}. Using the default.")
        self._reported[source] = problems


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
