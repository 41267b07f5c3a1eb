"""Finds and reads `wavelens.toml`."""

import os
import tomllib
from dataclasses import replace
from pathlib import Path

from wavelens.engine.settings import Settings

FILE_NAME = "wavelens.toml"

_FAULTY = Settings(has_faults=True)


def nearest_config(folder: Path) -> Path | None:
    candidates = (each / FILE_NAME for each in (folder, *folder.parents))
    return next((path for path in candidates if os.path.isfile(path)), None)


def read_config(path: Path | None) -> tuple[Settings, list[str]]:
    """The file's settings, and a message for each thing wrong with it."""
    if path is None:
        return Settings(), []
    try:
        settings, problems = Settings().updated(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        return _FAULTY, [f"{path}: {error.strerror}"]
    except UnicodeDecodeError:
        return _FAULTY, [f"{path}: not UTF-8, which TOML requires"]
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        return _FAULTY, [f"{path}: not valid TOML: {error}"]
    # Joining leaves an absolute folder as it is.
    mapped = tuple((old, str(path.parent / os.path.expanduser(new))) for old, new in settings.source_map)
    settings = replace(settings, source_map=mapped, has_faults=bool(problems))
    return settings, [f"{path}: {problem}" for problem in problems]
