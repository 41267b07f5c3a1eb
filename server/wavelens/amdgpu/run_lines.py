"""What the commands on a test's RUN lines say about the target. They are only read, never run."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from wavelens.amdgpu.processors import find_processor

_RUN = re.compile(r"\s*(?:;+|//|#)\s*RUN:(.*)")
_TRIPLE_FLAGS = ("mtriple", "march", "target", "triple")
_CPU_FLAGS = ("mcpu", "target-cpu")
_OFFLOAD_FLAGS = ("offload-arch", "cuda-gpu-arch", "amdgpu-target")
_FEATURE_FLAGS = ("mattr", "target-feature")
_OPTION = re.compile(
    r"(?:(?<![\w-])--?|(?<=-plugin-opt=))(?:"
    rf"(?P<name>{'|'.join((*_TRIPLE_FLAGS, *_CPU_FLAGS, *_OFFLOAD_FLAGS, *_FEATURE_FLAGS))})"
    r"""[=\s]\s*["']?(?P<value>[^\s"'|<>]+)"""
    r"|m(?P<negated>no-)?(?P<switch>wavefrontsize64|cumode|tgsplit)(?![\w-]))"
)
_FORWARDING = re.compile(r"(?<!\S)-Xclang[=\s]\s*")
_SUBSTITUTION = re.compile(r"[%$\[<]")


class RunTarget(NamedTuple):
    triple: str | None
    cpu: str | None
    features: str


def targets_of_run_lines(comments: Iterable[str]) -> Iterator[RunTarget]:
    """One for each GPU of each command that names a target, in llc's, opt's or clang's spelling."""
    commands = "\n".join(match[1].strip() for line in comments if (match := _RUN.match(line)))
    for command in commands.replace("\\\n", " ").split("\n"):
        yield from _targets_of(_FORWARDING.sub("", command))


def _targets_of(command: str) -> Iterator[RunTarget]:
    options: dict[str, str] = {}
    features: list[str] = []
    offloaded: list[str] = []
    # Within one program the last of a repeated flag wins. In a pipeline, the first program reads the file.
    for program in command.split("|"):
        own: dict[str, str] = {}
        for found in _OPTION.finditer(program):
            name, value = found["name"], found["value"]
            if found["switch"]:
                features.append(f"{'-' if found['negated'] else '+'}{found['switch']}")
            elif name in _FEATURE_FLAGS:
                features.append(value)
            elif _SUBSTITUTION.match(value):
                continue
            elif name in _OFFLOAD_FLAGS:
                offloaded += filter(find_processor, value.split(","))
            else:
                is_cpu = name in _CPU_FLAGS or (name == "march" and find_processor(value))
                own["mcpu" if is_cpu else name] = value
        options = own | options
    triple = next((options[name] for name in _TRIPLE_FLAGS if name in options), None)
    if triple and "-" not in triple and triple != options.get("march"):
        triple += "--"  # It replaces the module's whole triple, where -march replaces only the first part.
    if offloaded:
        # When clang offloads, its triple is the host's.
        yield from (RunTarget("amdgcn-amd-amdhsa", cpu, ",".join(features)) for cpu in offloaded)
    elif options or features:
        yield RunTarget(triple, options.get("mcpu"), ",".join(features))
