"""What the server costs while a file is edited."""

import itertools
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from client import INSERTABLE, Client, position, serving

_TIMED_EDITS = 60
_TIMED_KEYS = 9
_TIMED_BURSTS = 5
_SECONDS_BETWEEN_KEYS = 0.1
_SECONDS_OF_REST = 1
_SECONDS_TO_RELEASE = 0.6
_SECONDS_TO_SETTLE = 3
_SMALL_KERNEL = Path(__file__).parents[2] / "examples" / "race.ll"
_BURST = "%typed = add i32 1,2"
_GPUS = ("gfx942", "gfx1030", "gfx90a", "gfx1200", "gfx950", "gfx1100")


def _timed(action: Callable[..., None], *arguments: object) -> float:
    started = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - started


def _edit_and_wait(client: Client, step: int) -> None:
    client.edit(step)
    client.wait_for_diagnostics()


def edit_latencies(path: Path, mcpu: str) -> list[float]:
    with serving(path, mcpu) as client:
        client.open()
        client.wait_for_diagnostics()
        return [_timed(_edit_and_wait, client, step) for step in range(_TIMED_EDITS)]


def lags_after_bursts(path: Path, mcpu: str) -> list[float]:
    """From the last of twenty keys to its diagnostics. Each key cancels the requests of the one before."""
    lags = []
    with serving(path, mcpu) as client:
        client.open()
        line, indentation = client.middle, 2
        for _ in range(_TIMED_BURSTS):
            client.replace(position(line), position(line + bool(lags)), "  \n")
            client.wait_for_diagnostics()
            time.sleep(_SECONDS_OF_REST)
            requests: list[int] = []
            for column, key in enumerate(_BURST, indentation):
                time.sleep(_SECONDS_BETWEEN_KEYS)
                for request in requests:
                    client.tell("$/cancelRequest", {"id": request})
                pressed = time.perf_counter()
                client.replace(position(line, column), position(line, column), key)
                cursor = client.about(position=position(line, column + 1))
                requests = [
                    client.request("textDocument/documentHighlight", cursor),
                    client.request("textDocument/inlayHint", client.screen_at(line - 30)),
                ]
            client.wait_for_diagnostics()
            lags.append(time.perf_counter() - pressed)
            client.wait_for(*requests)
    return lags


def latencies_of_a_key(path: Path, mcpu: str, methods: Sequence[str]) -> list[float]:
    """From an edit until its diagnostics and the answers about the whole file are all there."""

    def press(client: Client, step: int) -> None:
        client.edit(step)
        whole = client.screen_at(0, len(client.lines) + 1)
        requests = [client.request(f"textDocument/{method}", whole) for method in methods]
        client.wait_for_diagnostics()
        client.wait_for(*requests)

    with serving(path, mcpu) as client:
        client.open()
        # An editor has asked for all of this once before anyone types.
        press(client, 0)
        seconds = []
        for step in range(1, _TIMED_KEYS + 1):
            time.sleep(_SECONDS_OF_REST)
            seconds.append(_timed(press, client, step))
        return seconds


def memory_over_targets(path: Path, mcpu: str, counts: Sequence[int]) -> list[float]:
    """Resident memory after each of those numbers of changes of the GPU."""
    samples = []
    with serving(path, mcpu) as client:
        client.open()
        client.wait_for_diagnostics()
        for count, gpu in zip(range(1, max(counts) + 1), itertools.cycle(_GPUS)):
            client.published = 0
            choice = {**client.document, "mcpu": gpu, "waveSize": None}
            client.ask("workspace/executeCommand", {"command": "wavelens.setTarget", "arguments": [choice]})
            client.wait_for_diagnostics()
            if count in counts:
                samples.append(client.mebibytes)
    return samples


def memory_over_rewrites(path: Path, mcpu: str, kind: str, counts: tuple[int, int]) -> list[float]:
    """Resident memory after so many edits that each outdate the whole file."""
    samples = []
    with serving(path, mcpu) as client:
        client.open()
        client.replace(position(0), position(0), "\n")
        client.wait_for_diagnostics()
        triple = next(at for at, line in enumerate(client.lines) if line.startswith("target triple")) + 1
        for count in range(1, max(counts) + 1):
            if kind == "comment":
                client.replace(position(0), position(1), f"; wavelens: mcpu={_GPUS[count % len(_GPUS)]}\n")
            elif kind == "triple":
                system = ("amdhsa", "amdpal")[count % 2]
                client.replace(
                    position(triple), position(triple + 1), f'target triple = "amdgcn-amd-{system}"\n'
                )
            else:
                # As when a compiler writes the file again, and every function differs a little.
                text = "\n".join(client.lines).replace("  ret ", f"  %build{count:02} = add i32 0, 0\n  ret ")
                client.replace(position(0), position(2 * len(client.lines)), text)
            client.wait_for_diagnostics()
            time.sleep(_SECONDS_TO_RELEASE)
            if count in counts:
                samples.append(client.mebibytes)
    return samples


def latencies_while_busy(path: Path, mcpu: str) -> tuple[float, dict[str, list[float]]]:
    """The time to the first hover; then requests at random instructions, until the diagnostics arrive."""
    rng = random.Random(0)
    with serving(path, mcpu) as client:
        lines = [at for at, line in enumerate(client.lines) if INSERTABLE.match(line)]

        def hover() -> None:
            client.ask("textDocument/hover", client.about(position=position(rng.choice(lines), 3)))

        def hints() -> None:
            client.ask("textDocument/inlayHint", client.screen_at(rng.choice(lines)))

        first = _timed(client.open) + _timed(hover)
        latencies: dict[str, list[float]] = {"Hover": [], "Hints for one screen": []}
        while not (client.published and latencies["Hover"]):
            for seconds, request in zip(latencies.values(), (hover, hints), strict=True):
                time.sleep(rng.uniform(0.005, 0.02))
                seconds.append(_timed(request))
        return first, latencies


def memory_over_edits(path: Path, mcpu: str, edits: int) -> tuple[float, float, float, float]:
    """Resident memory before opening, after a tenth of the edits, after all, and after closing."""
    with serving(path, mcpu) as client:
        # The rules and NumPy are loaded on first use, and stay. They are no part of what a file takes.
        client.open(_SMALL_KERNEL.read_text(encoding="utf-8"))
        client.wait_for_diagnostics()
        time.sleep(_SECONDS_TO_SETTLE)
        client.close()
        time.sleep(_SECONDS_TO_SETTLE)
        samples = [client.mebibytes]
        client.open()
        for step in range(edits):
            _edit_and_wait(client, step)
            if step + 1 in (edits // 10, edits):
                samples.append(client.mebibytes)
        client.close()
        time.sleep(_SECONDS_TO_SETTLE)
        idle, early, late = samples
        return idle, early, late, client.mebibytes
