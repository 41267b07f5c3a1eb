"""What the commands on a test's RUN lines say about the target."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wavelens.amdgpu.processors import find_processor
from wavelens.syntax.run_lines import Command, RunLine

_TRIPLE_FLAGS = ("mtriple", "march", "target", "triple")
_CPU_FLAGS = ("mcpu", "target-cpu")
_OFFLOAD_FLAGS = ("offload-arch", "cuda-gpu-arch", "amdgpu-target")
_FEATURE_FLAGS = ("mattr", "target-feature")
_FEATURE_SWITCH = re.compile(r"m(?P<negated>no-)?(?P<feature>wavefrontsize64|cumode|tgsplit)")
_LINKER_OPTION = re.compile(r"(?:^|[,-]-?)plugin-opt=-?([-\w]+)=([^,]*)")
_SUBSTITUTION = re.compile(r"[%$\[<]")


class RunTarget(NamedTuple):
    triple: str | None
    cpu: str | None
    features: str


def targets_of(run_line: RunLine) -> Iterator[RunTarget]:
    """One for each GPU that the line names, in llc's, opt's or clang's spelling."""
    options: dict[str, str] = {}
    features: list[str] = []
    offloaded: list[str] = []
    # Within one program the last of a repeated flag wins. In a pipeline, the first program reads the file.
    for command in run_line.commands:
        own: dict[str, str] = {}
        for name, value in _options_of(command):
            if switch := _FEATURE_SWITCH.fullmatch(name):
                features.append(("-" if switch["negated"] else "+") + switch["feature"])
            elif not value or _SUBSTITUTION.match(value):
                continue
            elif name in _FEATURE_FLAGS:
                features.append(value)
            elif name in _OFFLOAD_FLAGS:
                offloaded += filter(find_processor, value.split(","))
            elif name in _CPU_FLAGS or (name == "march" and find_processor(value)):
                own["mcpu"] = value
            elif name in _TRIPLE_FLAGS:
                own[name] = value
        options = own | options
    triple = next((options[name] for name in _TRIPLE_FLAGS if name in options), None)
    if triple and "-" not in triple and triple != options.get("march"):
        triple += "--"  # It replaces the module's whole triple, where -march replaces only the first part.
    if offloaded:
        # When clang offloads, its triple is the host's.
        yield from (RunTarget("amdgcn-amd-amdhsa", cpu, ",".join(features)) for cpu in offloaded)
    elif options or features:
        yield RunTarget(triple, options.get("mcpu"), ",".join(features))


def _options_of(command: Command) -> Iterator[tuple[str, str | None]]:
    """Its flags, with those that it hands to the linker's code generator."""
    for name, value, _ in command.flags:
        yield from _LINKER_OPTION.findall(f"{name}={value}") or [(name, value)]
