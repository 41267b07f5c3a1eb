"""Which GPU a function is for, and what said so."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum

from wavelens.amdgpu.features import Feature, overrides_in, read_features
from wavelens.amdgpu.processors import PLACEHOLDER_NAMES, Processor, find_processor, processor_of_triple
from wavelens.amdgpu.run_lines import targets_of
from wavelens.amdgpu.workgroups import WorkgroupSize
from wavelens.caches import bounded_cache
from wavelens.ir.kernel_names import KernelNames
from wavelens.syntax.run_lines import read_run_lines


class Origin(Enum):
    """In order of precedence. Each value completes "from ..."."""

    ATTRIBUTE = "the function's attributes"
    CHOICE = "your choice"
    COMMENT = "a wavelens comment"
    TRIPLE = "the target triple"
    CACHE = "Triton's cache"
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
    workgroup_size: WorkgroupSize | None = None
    launch_lds_bytes: int | None = None
    kernel_names: KernelNames | None = None
    run_line: int | None = None
    """Its number, which unlike its flags cannot change without outdating the claim."""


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
    triple: str | None = field(default=None, compare=False)
    """The one that llc would use: its RUN line's, or else the module's."""
    overrides: frozenset[tuple[Feature, bool]] = frozenset()
    """Where `features` depart from the processor's defaults."""
    workgroup_size: WorkgroupSize | None = None
    """X, Y and Z, from outside the IR. A function's own `!reqd_work_group_size` outranks it."""
    workgroup_size_origin: Origin | None = field(default=None, compare=False)
    launch_lds_bytes: int | None = None
    """The LDS that is allocated at launch, on top of the module's own variables."""
    kernel_names: KernelNames | None = None
    """The source's names, where the front end recorded them beside the IR."""
    run_line: int | None = field(default=None, compare=False)
    """The number of the first that names this target."""

    def has(self, feature: Feature) -> bool | None:
        """Whether it is on, once "target-features" and `-mattr` have overridden the processor's default."""
        for overridden, is_on in self.overrides:
            if overridden == feature:
                return is_on
        return feature in self.processor.features if self.processor else None

    @property
    def turns_off_unaligned_access(self) -> bool:
        """Its default depends on the triple and not on the processor, so `has` cannot answer for it."""
        return "-unaligned-access-mode" in self.features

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
    return _attribute_claim(strings.get("target-cpu"), strings.get("target-features", ""))


@bounded_cache(256)
def _attribute_claim(cpu: str | None, features: str) -> Claim:
    return Claim(Origin.ATTRIBUTE, cpu, _wave_size_in(features), features=features)


def claims_of_run_lines(comments: Iterable[str]) -> list[Claim]:
    """One for each command that names a target. The commands are only read."""
    return [
        Claim(
            Origin.RUN_LINE,
            cpu or _cpu_of_triple(triple or ""),
            _wave_size_in(features),
            triple,
            features,
            run_line=run_line.number,
        )
        for run_line in read_run_lines(comments)
        for triple, cpu, features in targets_of(run_line)
    ]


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
    target = replace(_combine([*others, *fitting[:1]]), triple=_triple_for([*fitting, *gpu_runs], triple))
    if target.cpu_origin is Origin.CHOICE:
        return target
    alternatives = dict.fromkeys(
        replace(_combine([*others, run]), triple=_triple_for([run], triple)) for run in gpu_runs
    )
    return replace(target, alternatives=tuple(each for each in alternatives if each != target))


def _triple_for(runs: Sequence[Claim], own: str | None) -> str | None:
    given = runs[0].triple if runs else None
    return given if given and ("-" in given or not own) else own


def _combine(claims: Iterable[Claim]) -> Target:
    ranked = sorted(claims, key=lambda claim: list(Origin).index(claim.origin))
    naming = next((claim for claim in ranked if claim.cpu and claim.cpu not in PLACEHOLDER_NAMES), None)
    processor = find_processor(naming.cpu) if naming and naming.cpu else None
    possible = processor.wave_sizes if processor else (32, 64)
    cpu = naming.cpu if naming else None
    sizing = next((each for each in ranked if each.wave_size in possible and _sizes_waves(each, cpu)), None)
    if sizing is None and processor:
        sizing = Claim(Origin.PROCESSOR, wave_size=processor.default_wave_size)
    shaping = next((claim for claim in ranked if claim.workgroup_size), None)
    # llc appends -mattr to a function's own features, so the later, lower-ranked list wins there too.
    features = ",".join(claim.features for claim in ranked if claim.features)
    return Target(
        processor,
        sizing.wave_size if sizing else None,
        cpu_name=cpu,
        cpu_origin=naming.origin if naming else None,
        wave_size_origin=sizing.origin if sizing else None,
        features=features,
        overrides=overrides_in(features, processor.features if processor else None),
        workgroup_size=shaping.workgroup_size if shaping else None,
        workgroup_size_origin=shaping.origin if shaping else None,
        launch_lds_bytes=next((c.launch_lds_bytes for c in ranked if c.launch_lds_bytes is not None), None),
        kernel_names=next((claim.kernel_names for claim in ranked if claim.kernel_names), None),
        run_line=next((claim.run_line for claim in ranked if claim.run_line), None),
    )


def _sizes_waves(claim: Claim, cpu: str | None) -> bool:
    """Whether a claim's wave size still counts, now that the GPU is known to be `cpu`.

    A pick or a cache names a GPU and its wave size as one, so both fall together. Other sources name the
    two apart, but "wave64" beside a GPU that has no other size says nothing about a different GPU.
    """
    named = find_processor(claim.cpu) if claim.cpu else None
    if named is None or _same_cpu(named.name, cpu):
        return True
    return claim.origin not in (Origin.CHOICE, Origin.CACHE) and len(named.wave_sizes) > 1


def _same_cpu(first: str, second: str | None) -> bool:
    return (find_processor(first) or first) == (second and (find_processor(second) or second))


def _cpu_of_triple(triple: str) -> str | None:
    processor = processor_of_triple(triple)
    return processor.name if processor else None


def _wave_size_in(features: str) -> int | None:
    enabled = read_features(features)
    sizes = [size for size in (32, 64) if enabled.get(f"wavefrontsize{size}")]
    return sizes[0] if len(sizes) == 1 else None
