"""Each file's settings: the nearest `wavelens.toml`, the editor's, the picker's choice and Triton's cache."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from wavelens.engine.config_file import FILE_NAME, nearest_config, read_config
from wavelens.engine.settings import TARGET_KEYS, Settings
from wavelens.ide.summary import Defaults
from wavelens.lsp.disk import path_of, place_of, stamp_of
from wavelens.lsp.server import Server
from wavelens.toolchain.triton_cache import with_cached_launch

# `llc` and `clang` are read only at start-up.
_OTHERS_KEYS = ("server", "trace", "llc", "clang", "folders", "builds")


class Configuration:
    def __init__(self, server: Server) -> None:
        self._server = server
        self.builds: list[str] = []
        """The folders in which to look for the builds of source files."""
        self._from_editor: dict[str, Any] = {}
        self._by_folder: dict[Path, dict[str, Any]] = {}
        """A folder's settings take the place of the editor's, for the files in it."""
        self._defaults: dict[str, Defaults] = {}
        self._reported: dict[Path | None, list[str]] = {}
        self._stamps: dict[str, object] = {}

    def set_editor_settings(self, section: object) -> None:
        self._from_editor = _own_settings(section)
        builds = (section.get("builds") if isinstance(section, Mapping) else None) or []
        is_sound = isinstance(builds, list) and all(isinstance(each, str) for each in builds)
        self.builds = builds if is_sound else []
        self._by_folder = dict(_folders_in(section))
        layers = (self._from_editor, *self._by_folder.values())
        problems = dict.fromkeys(problem for each in layers for problem in Settings().updated(each)[1])
        if not is_sound:
            problems["`builds`: expected a list of folders"] = None
        self._report(None, _with_default([f"setting {problem}" for problem in problems]))

    def defaults_of(self, uri: str) -> Defaults:
        return self._defaults.get(uri, Defaults())

    def settings_for(self, uri: str) -> Settings:
        path, place = path_of(uri), place_of(uri)
        self._stamps[uri] = _stamps(uri)
        config, from_editor = _config_of(place), self._from_editor_for(place)
        self._defaults[uri] = _defaults(from_editor, config, place)
        settings, problems = read_config(config)
        if config:
            self._report(config, _with_default(problems))
        settings, _ = settings.updated(from_editor)
        if file := self._server.files.get(uri):
            settings = replace(settings, chosen_mcpu=file.chosen_mcpu, chosen_wave_size=file.chosen_wave_size)
        settings, problem = with_cached_launch(settings, path)
        if problem or _misnames_target(from_editor):
            settings = replace(settings, has_faults=True)
        if path and (problem or path in self._reported):
            self._report(path, [problem] if problem else [])
        return settings

    def has_changed_on_disk(self) -> bool:
        """Whether a file that holds an open document's settings has appeared, gone or changed."""
        files = self._server.files
        self._stamps = {uri: stamp for uri, stamp in self._stamps.items() if uri in files}
        self._defaults = {uri: defaults for uri, defaults in self._defaults.items() if uri in files}
        return any(self._stamps.get(uri) != _stamps(uri) for uri in files)

    def _from_editor_for(self, place: Path | None) -> dict[str, Any]:
        folders = (folder for folder in (place.parents if place else ()) if folder in self._by_folder)
        innermost = next(folders, None)
        return self._by_folder[innermost] if innermost else self._from_editor

    def _report(self, source: Path | None, problems: list[str]) -> None:
        """Each problem once, for as long as it lasts."""
        for problem in problems:
            if problem not in self._reported.get(source, ()):
                self._server.warn(problem)
        self._reported[source] = problems


def _own_settings(section: object) -> dict[str, Any]:
    given = _kebab_cased(section) if isinstance(section, Mapping) else {}
    return {key: value for key, value in given.items() if key not in _OTHERS_KEYS}


def _folders_in(section: object) -> Iterator[tuple[Path, dict[str, Any]]]:
    folders = section.get("folders") if isinstance(section, Mapping) else None
    for folder in folders if isinstance(folders, list) else ():
        match folder:
            case {"uri": str(uri), "settings": settings} if path := path_of(uri):
                yield path, _own_settings(settings)


def _misnames_target(from_editor: Mapping[str, Any]) -> bool:
    target = {key: value for key, value in from_editor.items() if key in TARGET_KEYS}
    _, problems = Settings().updated(target)
    return bool(problems)


def _defaults(from_editor: Mapping[str, Any], config: Path | None, place: Path | None) -> Defaults:
    file = os.path.relpath(config, place.parent) if config and place else FILE_NAME
    return Defaults(
        mcpu="the wavelens.mcpu setting" if "mcpu" in from_editor else file,
        wave_size="the wavelens.waveSize setting" if "wave-size" in from_editor else file,
    )


def _with_default(problems: list[str]) -> list[str]:
    return [f"{problem}. Using the default." for problem in problems]


def _config_of(path: Path | None) -> Path | None:
    return nearest_config(path.parent) if path else None


def _stamps(uri: str) -> object:
    """Of the files that a document's settings are read from."""
    path = path_of(uri)
    launch = path.with_suffix(".json") if path and path.suffix == ".llir" else None
    return stamp_of(_config_of(place_of(uri))), stamp_of(launch)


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
