"""One line about a function: its target, what chose it, and how much of it is divergent."""

from typing import NamedTuple

from wavelens.amdgpu.target import Origin, Target
from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.verdicts import Uniformity


class Defaults(NamedTuple):
    """The setting or the file that gives each default, in words that complete "from ..."."""

    mcpu: str = Origin.DEFAULT.value
    wave_size: str = Origin.DEFAULT.value


def counted(count: int, singular: str, plural: str | None = None) -> str:
    return f"{count:,} {singular if count == 1 else plural or f'{singular}s'}"


def provenance_of(target: Target, defaults: Defaults) -> str:
    """As `Target.provenance`, but it says where a default was configured."""

    def name(origin: Origin | None, default: str) -> str | None:
        return default if origin is Origin.DEFAULT else origin and origin.value

    gpu, wave_size = name(target.cpu_origin, defaults.mcpu), name(target.wave_size_origin, defaults.wave_size)
    if gpu and wave_size in (gpu, Origin.PROCESSOR.value, None):
        return f"from {gpu}"
    sources = {"GPU": gpu, "wave size": wave_size}
    return ", ".join(f"{what} from {source}" for what, source in sources.items() if source)


def summary_of(facts: Facts, defaults: Defaults | None = None) -> str:
    target = facts.target
    if not target.is_amdgpu:
        return str(target)
    uniformity = facts.get(Uniformity)
    provenance = provenance_of(target, defaults or Defaults())
    parts = [
        f"{target} ({provenance})" if provenance else str(target),
        f"{len(uniformity.divergent_values):,} of {counted(len(facts.function.values), 'value')} divergent",
    ]
    if branches := len(uniformity.divergent_branches):
        parts.append(counted(branches, "divergent branch", "divergent branches"))
    return " · ".join(parts)
