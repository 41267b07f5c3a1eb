"""Which GPU a function is for, and what said so."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum

from wavelens.amdgpu.processors import PLACEHOLDER_NAMES, Processor, find_processor, processor_of_triple

_RUN = re.compile(r"\s*(?:;+|//|#)\s*RUN:(.*)")
_OPTION = re.compile(r"""(?<![\w-])--?(mcpu|mtriple|march|mattr|target)[= ]\s*["']?([^\s"'|<>]+)""")
_WAVE_FEATURE = re.compile(r"(?<![\w-])([-+]?)wavefrontsize(32|64)\b", re.IGNORECASE)
_SUBSTITUTION = re.compile(r"[%$\[<]")


class Origin(Enum):
    """In order of precedence. Each value completes "from ..."."""

    ATTRIBUTE = "the function's attributes"
    CHOICE = "your choice"
    COMMENT = "a wavelens comment"
    TRIPLE = "the target triple"
    RUN_LINE = "a RUN line"
    DEFAULT = "the configured default"
    PROCESSOR = "the GPU's default"


@dataclass(frozen=True)
class Claim:
    """What one source says about the target."""

    origin: Origin
    cpu: str | None = None
    wave_size: int | None = None
    triple: str | None = None
    features: str = ""
    """As in "target-features" and `-mattr`."""


@dataclass(frozen=True)
class Target:
    """None means unknown. Two targets are equal if they are the same machine, whatever chose them."""

    processor: Processor | None = None
    wave_size: int | None = None
    is_amdgpu: bool = True
    cpu_name: str | None = field(default=None, compare=False)
    """As written. Set without `processor` if no GPU has that name."""
    cpu_origin: Origin | None = field(default=None, compare=False)
    wave_size_origin: Origin | None = field(default=None, compare=False)
    alternatives: tuple["Target", ...] = field(default=(), compare=False)
    """The other targets that the file's RUN lines compile this function for."""
    features: str = field(default="", compare=False)
    """Comma-separated, from the function's attributes and from its RUN line."""

    def __str__(self) -> str:
        if not self.is_amdgpu:
            return "not AMDGPU"
        cpu = self.processor.name if self.processor else "unknown GPU"
        return f"{cpu}, wave{self.wave_size}" if self.wave_size else cpu

    @property
    def provenance(self) -> str:
        """`GPU from a RUN line, wave size from ...`; empty if nothing decided."""
        if self.cpu_origin and self.wave_size_origin in (self.cpu_origin, Origin.PROCESSOR, None):
            return f"from {self.cpu_origin.value}"
        parts = (("GPU", self.cpu_origin), ("wave size", self.wave_size_origin))
        return ", ".join(f"{what} from {origin.value}" for what, origin in parts if origin)


def is_amdgpu_triple(triple: str) -> bool:
    return triple.startswith(("amdgcn", "amdgpu"))


def claim_of_attributes(strings: Mapping[str, str]) -> Claim:
    features = strings.get("target-features", "")
    return Claim(Origin.ATTRIBUTE, strings.get("target-cpu"), _wave_size_in(features), features=features)


def claims_of_run_lines(comments: Iterable[str]) -> list[Claim]:
    """One for each command that names a target. The commands are only read."""
    commands = "\n".join(match[1].strip() for line in comments if (match := _RUN.match(line)))
    claims = []
    for command in commands.replace("\\\n", " ").split("\n"):
        options: dict[str, str] = {}
        features = []
        for name, value in _OPTION.findall(command):
            if name == "mattr":
                features.append(value)
            elif not _SUBSTITUTION.match(value):
                options.setdefault(name, value)
        triple = options.get("mtriple") or options.get("march") or options.get("target")
        cpu = options.get("mcpu") or (triple and _cpu_of_triple(triple))
        wave_size = _wave_size_in(",".join(features))
        if triple or cpu or features:
            claims.append(Claim(Origin.RUN_LINE, cpu, wave_size, triple, ",".join(features)))
    return claims


def resolve_target(claims: Sequence[Claim], triple: str | None) -> Target:
    """`claims` are everything but the triple, RUN lines in file order."""
    runs = [claim for claim in claims if claim.origin is Origin.RUN_LINE]
    gpu_runs = [run for run in runs if run.triple is None or is_amdgpu_triple(run.triple)]
    triples = [each for each in (triple, *(run.triple for run in runs)) if each]
    if triples and not any(map(is_amdgpu_triple, triples)):
        return Target(is_amdgpu=False)
    others = [claim for claim in claims if claim.origin is not Origin.RUN_LINE]
    if triple:
        others.append(Claim(Origin.TRIPLE, _cpu_of_triple(triple)))
    named = _combine([*others, *gpu_runs]).cpu_name
    # A RUN line's wave size goes with its own GPU only.
    fitting = [run for run in gpu_runs if run.cpu and _same_cpu(run.cpu, named)] or [
        run for run in gpu_runs if not run.cpu
    ]
    target = _combine([*others, *fitting[:1]])
    if target.cpu_origin is Origin.CHOICE:
        return target
    alternatives = dict.fromkeys(_combine([*others, run]) for run in gpu_runs)
    return replace(target, alternatives=tuple(each for each in alternatives if each != target))


def _combine(claims: Iterable[Claim]) -> Target:
    ranked = sorted(claims, key=lambda claim: list(Origin).index(claim.origin))
    naming = next((claim for claim in ranked if claim.cpu and claim.cpu not in PLACEHOLDER_NAMES), None)
    processor = find_processor(naming.cpu) if naming and naming.cpu else None
    possible = processor.wave_sizes if processor else (32, 64)
    sizing = next((claim for claim in ranked if claim.wave_size in possible), None)
    if sizing is None and processor:
        sizing = Claim(Origin.PROCESSOR, wave_size=processor.default_wave_size)
    return Target(
        processor,
        sizing.wave_size if sizing else None,
        cpu_name=naming.cpu if naming else None,
        cpu_origin=naming.origin if naming else None,
        wave_size_origin=sizing.origin if sizing else None,
        features=",".join(claim.features for claim in ranked if claim.features),
    )


def _same_cpu(first: str, second: str | None) -> bool:
    return (find_processor(first) or first) == (second and (find_processor(second) or second))


def _cpu_of_triple(triple: str) -> str | None:
    processor = processor_of_triple(triple)
    return processor.name if processor else None


def _wave_size_in(features: str) -> int | None:
    enabled = {int(size): sign != "-" for sign, size in _WAVE_FEATURE.findall(features)}
    sizes = [size for size, is_on in enabled.items() if is_on]
    return sizes[0] if len(sizes) == 1 else None
