"""Reads the `.npy` files that a launch names, and writes its results."""

import os
from collections.abc import Sequence
from pathlib import Path
from tokenize import TokenError
from typing import TYPE_CHECKING, Any

from wavelens.machine.launch import LaunchError

if TYPE_CHECKING:
    from numpy.typing import NDArray


def locate(name: Path, folder: Path | None, within: Sequence[Path] | None) -> Path:
    """`within` is for a name that a file chose. With links followed, it must lie in one of them."""
    path = folder / name if folder else name
    if within is None:
        return path
    real = Path(os.path.realpath(path))
    if not any(real.is_relative_to(os.path.realpath(root)) for root in within):
        raise LaunchError(f"{name}: an array file that a comment names must lie in the workspace")
    return real


def read_array(path: Path) -> "NDArray[Any]":
    import numpy as np

    try:
        if not path.is_file():
            raise LaunchError(f"{path}: {'not an ordinary file' if path.exists() else 'no such file'}")
        # Mapping it first refuses pickles, and a header that claims more data than the file has.
        return np.array(np.lib.format.open_memmap(path, mode="r"))
    except LaunchError:
        raise
    except OSError as error:
        raise LaunchError(f"{path}: {(error.strerror or str(error)).lower()}") from None
    except MemoryError:
        raise LaunchError(f"{path}: too large for this computer's memory; try buffer:BYTES") from None
    except (ValueError, OverflowError, EOFError, SyntaxError, TokenError, TypeError) as error:
        if "Python objects" in str(error):
            raise LaunchError(f"{path}: holds pickled Python objects, which are never loaded") from None
        raise LaunchError(f"{path}: not a whole array in NumPy's .npy format (pickles are refused)") from None


def write_array(path: Path, array: "NDArray[Any]") -> None:
    """It replaces the name in one step, so no other file that is linked to it changes. Raises OSError."""
    import numpy as np

    temporary = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with open(temporary, "xb") as stream:
            np.save(stream, array, allow_pickle=False)
        os.replace(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)
