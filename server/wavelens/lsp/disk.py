"""Where a document lies on disk, and whether a file there has changed."""

from pathlib import Path

from pygls.uris import to_fs_path


def path_of(uri: str) -> Path | None:
    """None for a document that is not a file, such as an unsaved one."""
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(path) if path and "\0" not in path else None


def place_of(uri: str) -> Path | None:
    """The file that a document is, or is an older version of. VS Code names those as `git:/PATH?REVISION`."""
    return path_of("file:" + uri.removeprefix("git:").partition("?")[0] if uri.startswith("git:") else uri)


def stamp_of(path: Path | None) -> object:
    """A value that differs whenever the file does. None if there is no such file."""
    try:
        return path and (path, (status := path.stat()).st_mtime_ns, status.st_size)
    except OSError:
        return None
