"""Finds the user's own programs. Neither the current folder nor a workspace can supply one."""

import glob
import os
import re
import shutil
from collections.abc import Iterator

from wavelens.toolchain.errors import Remedy, ToolchainError

_VERSION_SUFFIX = re.compile(r"-([0-9]{1,3})$")
_ROCM_FOLDERS = ("bin", "llvm/bin", "lib/llvm/bin")


def find_program(
    name: str, given: str | None = None, beside: str | None = None, remedy: Remedy | None = None
) -> str:
    """The one that is `given`, or else the one of the same LLVM as `beside`, or else the first found."""
    if given:
        return _named(given, name, remedy)
    if beside and (sibling := next(filter(None, map(_executable, _siblings(name, beside))), None)):
        return sibling
    return programs_named(name, remedy)[0]


def programs_named(name: str, remedy: Remedy | None = None) -> list[str]:
    """From the first folder that has either: `NAME`, and then the newest `NAME-N`."""
    for folder in _folders():
        versioned = filter(version_in_name, glob.glob(os.path.join(glob.escape(folder), f"{name}-*")))
        own = (each for each in versioned if _VERSION_SUFFIX.sub("", os.path.basename(each)) == name)
        newest = max(filter(_executable, own), key=version_in_name, default=None)
        if found := [each for each in (_executable(os.path.join(folder, name)), newest) if each]:
            return found
    raise ToolchainError(f"found no {name} on PATH or in ROCm's folder", remedy)


def version_in_name(path: str) -> int:
    """22 for `llc-22`, and 0 for `llc`."""
    found = _VERSION_SUFFIX.search(path)
    return int(found[1]) if found else 0


def _named(given: str, name: str, remedy: Remedy | None) -> str:
    given = os.path.expanduser(given)
    if os.path.dirname(given) and not os.path.isabs(given):
        raise ToolchainError(f"the path of {name} must be absolute, not {given}", remedy)
    for candidate in [given] if os.path.isabs(given) else (os.path.join(each, given) for each in _folders()):
        if found := _executable(candidate):
            return found
    raise ToolchainError(f"there is no program {given}", remedy)


def _siblings(name: str, program: str) -> Iterator[str]:
    """Debian's `llc-22` is a link into a folder that has all of that LLVM's programs."""
    for path in (os.path.realpath(program), program):
        version = version_in_name(path)
        yield os.path.join(os.path.dirname(path), f"{name}-{version}" if version else name)


def _folders() -> list[str]:
    """A relative entry is left out, since it would let the current folder supply the program."""
    rocm = os.environ.get("ROCM_PATH") or os.environ.get("HIP_PATH") or "/opt/rocm"
    folders = [*os.get_exec_path(), *(os.path.join(rocm, each) for each in _ROCM_FOLDERS)]
    return [folder for folder in folders if os.path.isabs(folder)]


def _executable(path: str) -> str | None:
    return shutil.which(path) or shutil.which(f"{path}.exe")
