"""Everything that is known about one intrinsic, put together from the tables when it is first asked for."""

from dataclasses import dataclass

from wavelens.amdgpu.catalogue.families import parameter_names, summary_of
from wavelens.amdgpu.catalogue.notation import read_type
from wavelens.amdgpu.catalogue.removals import Removal, removal_of
from wavelens.amdgpu.catalogue.signatures import IfDivergent, Parameter, Signature
from wavelens.amdgpu.catalogue.support import Support, support_in, table
from wavelens.amdgpu.intrinsics import PREFIX, Divergence, divergence_of
from wavelens.amdgpu.processors import PROCESSORS, Processor
from wavelens.caches import bounded_cache

OLDEST_LLVM = 14
PROBED_LLVM = 22
NEWEST_LLVM = 24

_SCALAR_MARKS = {"@": IfDivergent.WATERFALL, "!": IfDivergent.ONE_LANE}


@dataclass(frozen=True, slots=True)
class Intrinsic:
    base: str
    signatures: tuple[Signature, ...]
    """LLVM 22's form first, then the others from newest to oldest."""

    @property
    def name(self) -> str:
        return PREFIX + self.base

    @property
    def summary(self) -> str | None:
        return summary_of(self.base)

    @property
    def divergence(self) -> Divergence:
        return divergence_of(self.base)

    @property
    def versions(self) -> frozenset[int]:
        return frozenset().union(*(signature.versions for signature in self.signatures))

    @property
    def removal(self) -> Removal | None:
        """Its successor, if the newest LLVM lacks it. `exists_in` tells whether that affects a version."""
        return removal_of(self.base)

    def exists_in(self, llvm_version: int) -> bool | None:
        """None if the catalogue cannot tell."""
        if not OLDEST_LLVM <= llvm_version <= NEWEST_LLVM:
            return None
        return llvm_version in self.versions

    def signatures_in(self, llvm_version: int | None) -> tuple[Signature, ...]:
        """The forms that a version accepts; all of them if the version is unknown or has none."""
        return tuple(each for each in self.signatures if llvm_version in each.versions) or self.signatures

    def signature(self, argument_count: int | None = None, llvm_version: int | None = None) -> Signature:
        """The form to show for a call, which may be incomplete."""
        preferred = self.signatures_in(llvm_version) + self.signatures
        fitting = (each for each in preferred if argument_count is not None and each.takes(argument_count))
        return next(fitting, preferred[0])

    def support_on(self, processor: Processor | None, wave_size: int | None = None) -> Support:
        """What llc makes of its best overload, with the processor's own features."""
        return support_in(table("availability").get(self.base), processor, wave_size)

    def is_available_on(self, processor: Processor | None) -> bool | None:
        """Whether the processor has it, in any overload and wave size. None if unknown."""
        support = self.support_on(processor)
        return None if support is Support.UNKNOWN else support is Support.COMPILES

    def processors(self) -> list[Processor]:
        """The processors known to have it."""
        return [each for each in PROCESSORS.values() if self.is_available_on(each)]


@bounded_cache(2048)
def lookup(base: str) -> Intrinsic | None:
    """The entry for a name that `base_name` gave."""
    row = table("signatures").get(base)
    if row is None:
        return None
    return Intrinsic(base, tuple(parse_signature(base, form) for form in row.split("\t")))


def parse_signature(base: str, form: str) -> Signature:
    """Reads `versions;overloads;result;parameter;...`, such as `14-17 22;any;$0;$0;i32 immarg`."""
    spans, overloads, result, *declared = form.split(";")
    types = [each.removesuffix(" immarg") for each in declared if each != "..."]
    names = parameter_names(base, types) or [""] * len(types)
    parameters = tuple(
        Parameter(
            index, read_type(type_), name.rstrip("@!") or None, type_ != text, _SCALAR_MARKS.get(name[-1:])
        )
        for index, (type_, name, text) in enumerate(zip(types, names, declared, strict=False))
    )
    ends = [span.split("-") for span in spans.split()]
    versions = frozenset(version for span in ends for version in range(int(span[0]), int(span[-1]) + 1))
    return Signature(tuple(overloads.split()), read_type(result), parameters, "..." in declared, versions)
