"""Where builds are kept: by Triton, by Inductor, and by wavelens for the files that it has compiled."""

import getpass
import hashlib
import os
import re
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

_MOST_SOURCES_KEPT = 200


def triton_folders() -> list[Path]:
    """Triton's cache, its dump folder and Inductor's cache, whether or not they exist."""
    home = Path(os.environ.get("TRITON_HOME") or os.path.expanduser("~"), ".triton")
    inductor = os.environ.get("TORCHINDUCTOR_CACHE_DIR") or _default_of_inductor()
    return [
        Path(os.environ.get("TRITON_CACHE_DIR") or home / "cache"),
        Path(os.environ.get("TRITON_DUMP_DIR") or home / "dump"),
        *([Path(inductor, "triton")] if inductor else []),
    ]


def own_folder(source: Path) -> Path:
    """What wavelens keeps about one source file. It can be deleted at any time."""
    name = hashlib.sha256(os.fsencode(os.path.realpath(source))).hexdigest()[:24]
    return user_cache_path("wavelens", appauthor=False) / "sources" / name


def keep(source: Path, name: str, text: str) -> Path:
    """Writes a file in the source's own folder, whole or not at all. Raises OSError."""
    folder = own_folder(source)
    if not folder.exists():
        _make_room(folder.parent)
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        draft.write_text(text, "utf-8")
        draft.replace(path)
    return path


def _make_room(parent: Path) -> None:
    with suppress(OSError):
        newest_first = sorted(parent.iterdir(), key=os.path.getmtime, reverse=True)
        for folder in newest_first[_MOST_SOURCES_KEPT - 1 :]:
            shutil.rmtree(folder)


def _default_of_inductor() -> Path | None:
    """It is in a folder that all users share, so it counts only if it is this user's."""
    try:
        user = re.sub(r'[\\/:*?"<>|]', "_", getpass.getuser())
        folder = Path(tempfile.gettempdir(), f"torchinductor_{user}")
        return folder if sys.platform == "win32" or folder.stat().st_uid == os.getuid() else None
    except (KeyError, OSError):
        return None
