"""One record for each AMDGPU processor: its spellings, and what it can do.

Each family is written as what changed since an earlier one. To add a GPU, add its name to `_MEMBERS`.
"""

from dataclasses import dataclass, replace
from typing import Any

from wavelens.amdgpu.features import Feature

_KIB = 1024


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Processor:
    """One `-mcpu` value. A generic processor has what all the members of its family share.

    The defaults are those of gfx6. None means unknown.
    """

    name: str = ""
    major: int = 0
    minor: int = 0
    stepping: int = 0
    is_generic: bool = False
    probed_as: str | None = None
    """The processor with the same instructions that the catalogue has verdicts for."""
    features: frozenset[Feature] = frozenset({"default-component-zero", "image-insts"})
    """Those that are on by default. `Target.has` also knows what a function overrides."""
    wave_sizes: tuple[int, ...] = (64,)
    """The default comes first."""
    lds_bytes: int | None = 32 * _KIB
    """For one work-group."""
    scratch_bytes: int | None = (2**13 - 1) * 1024
    """For one wave. The hardware counts them in a field of so many bits, in units of so many bytes."""
    scalar_registers: int = 104
    permute_span: int | None = 64
    """How many lanes `ds.permute` and `ds.bpermute` reach across."""
    is_gfx90a_family: bool = False
    """gfx90a and its successors up to gfx950."""
    is_gfx940_family: bool = False
    """gfx940 to gfx950."""
    is_gfx1250_family: bool = False
    has_ieee_mode_switch: bool = True
    """Whether IEEE mode can be off. Without the switch it is on, whatever "amdgpu-ieee" says."""
    has_number_minimum: bool = False
    """Minimum, maximum and median prefer a number to any NaN, signalling or not."""
    has_flushing_minimum: bool = False
    """Minimum and maximum follow the denormal mode."""
    has_faulty_frexp: bool = True
    """`frexp` gives wrong results for an infinity or a NaN."""
    has_fnuz_floats: bool = False
    """Its 8-bit floats have no infinity and no negative zero, unlike the OCP formats of later GPUs."""
    has_full_range_sine: bool = False
    """`sin` and `cos` take angles beyond 256 turns."""
    has_dpp_wave_controls: bool = False
    """The DPP controls that cross rows: wave shifts, wave rotates and row_bcast."""
    has_row_share: bool = False
    """DPP controls 336 to 351, which the gfx90a family calls row_newbcast."""
    has_row_xmask: bool = False
    has_permlane16: bool = False
    """Both permlane16 and permlanex16."""
    has_permlane64: bool = False
    """The instruction exists; it moves data only in wave64."""
    has_swizzle_rotate: bool = False
    """The rotate and FFT modes of ds.swizzle."""
    has_64k_images: bool = False
    """An image's side may be too long for a signed 16-bit address."""

    def __str__(self) -> str:
        return self.name

    __repr__ = __str__

    def __reduce__(self) -> tuple[Any, ...]:
        """Each processor exists once, so that comparing two is quick. A pickle must keep it so."""
        return find_processor, (self.name,)

    @property
    def version(self) -> tuple[int, int, int]:
        return (self.major, self.minor, self.stepping)

    @property
    def default_wave_size(self) -> int:
        return self.wave_sizes[0]

    @property
    def has_dpp(self) -> bool:
        return "dpp" in self.features


def _after(
    earlier: Processor, gains: tuple[Feature, ...] = (), loses: tuple[Feature, ...] = (), **changes: Any
) -> Processor:
    return replace(earlier, features=earlier.features.union(gains).difference(loses), **changes)


_GFX6 = Processor()
_GFX7 = _after(_GFX6, lds_bytes=64 * _KIB, has_faulty_frexp=False)
_GFX8 = _after(_GFX7, ("16-bit-insts", "dpp"), scalar_registers=102, has_dpp_wave_controls=True)
_GFX9 = _after(_GFX8, ("a16", "gfx9-insts", "r128-a16"), has_flushing_minimum=True, has_swizzle_rotate=True)
_GFX908 = _after(_GFX9, ("mai-insts",))
_GFX90A = _after(_GFX908, is_gfx90a_family=True, has_row_share=True)
_GFX942 = _after(
    _GFX90A, loses=("image-insts",), is_gfx940_family=True, has_fnuz_floats=True, has_full_range_sine=True
)
_GFX950 = _after(_GFX942, lds_bytes=160 * _KIB, has_fnuz_floats=False)
_GFX10 = _after(
    _GFX9,
    gains=("dpp8", "g16", "gfx10-insts"),
    loses=("r128-a16",),
    wave_sizes=(32, 64),
    scalar_registers=106,
    permute_span=32,
    has_full_range_sine=True,
    has_dpp_wave_controls=False,
    has_row_share=True,
    has_row_xmask=True,
    has_permlane16=True,
)
_GFX11 = _after(_GFX10, ("gfx11-insts",), scratch_bytes=(2**15 - 1) * 256, has_permlane64=True)
_GFX115 = _after(_GFX11, ("salu-float",))
_GFX117 = _after(_GFX115, has_ieee_mode_switch=False)
_GFX12 = _after(
    _GFX117,
    gains=("default-component-broadcast", "gfx12-insts"),
    loses=("default-component-zero",),
    scratch_bytes=(2**18 - 1) * 256,
    permute_span=64,
    has_number_minimum=True,
    has_64k_images=True,
)
_GFX125 = _after(
    _GFX12,
    gains=("cumode", "globally-addressable-scratch"),
    loses=("image-insts",),
    wave_sizes=(32,),
    lds_bytes=320 * _KIB,
    is_gfx1250_family=True,
)
_GFX13 = _after(
    _GFX12, ("globally-addressable-scratch",), lds_bytes=None, scratch_bytes=None, permute_span=None
)

# Oldest first: names, their family, and `probed_as`, which is None where LLVM 22 does not know them.
_MEMBERS = (
    ("gfx600 gfx601 gfx602", _GFX6, "gfx600"),
    ("gfx700 gfx701 gfx702 gfx703 gfx704 gfx705", _GFX7, "gfx700"),
    ("gfx801 gfx802 gfx803 gfx805 gfx810", _GFX8, "gfx803"),
    ("gfx900 gfx902 gfx904", _GFX9, "gfx900"),
    ("gfx906", _GFX9, "gfx906"),
    ("gfx908", _GFX908, "gfx908"),
    ("gfx909", _GFX9, "gfx900"),
    ("gfx90a", _GFX90A, "gfx90a"),
    ("gfx90c gfx9-generic", _GFX9, "gfx900"),
    ("gfx940 gfx941", _GFX942, None),
    ("gfx942", _GFX942, "gfx942"),
    ("gfx950", _GFX950, "gfx950"),
    ("gfx9-4-generic", _GFX942, "gfx9-4-generic"),
    ("gfx1010", _GFX10, "gfx1010"),
    ("gfx1011 gfx1012", _GFX10, "gfx1011"),
    ("gfx1013", _GFX10, "gfx1013"),
    ("gfx10-1-generic", _GFX10, "gfx1010"),
    ("gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx10-3-generic", _GFX10, "gfx1030"),
    ("gfx1100 gfx1101 gfx1102 gfx1103", _GFX11, "gfx1100"),
    ("gfx1150 gfx1151 gfx1152 gfx1153", _GFX115, "gfx1100"),
    ("gfx1154", _GFX115, None),
    ("gfx11-generic", _GFX11, "gfx1100"),
    ("gfx1170 gfx1171 gfx1172 gfx11-7-generic", _GFX117, None),
    ("gfx1200 gfx1201 gfx12-generic", _GFX12, "gfx1200"),
    ("gfx1250 gfx1251", _GFX125, "gfx1250"),
    ("gfx12-5-generic", _GFX125, None),
    ("gfx1310 gfx13-generic", _GFX13, None),
)

ALIASES = {
    "tahiti": "gfx600",
    "pitcairn": "gfx601",
    "verde": "gfx601",
    "hainan": "gfx602",
    "oland": "gfx602",
    "kaveri": "gfx700",
    "hawaii": "gfx701",
    "kabini": "gfx703",
    "mullins": "gfx703",
    "bonaire": "gfx704",
    "carrizo": "gfx801",
    "iceland": "gfx802",
    "tonga": "gfx802",
    "fiji": "gfx803",
    "polaris10": "gfx803",
    "polaris11": "gfx803",
    "tongapro": "gfx805",
    "stoney": "gfx810",
}

# Valid for LLVM, but they name no hardware.
PLACEHOLDER_NAMES = frozenset({"", "generic", "generic-hsa"})

# Families whose triple is not the generic processor's own number.
_TRIPLE_FAMILIES = {"9.5": "9.4", "10": "10.1"}


def _numbered(name: str, family: Processor, probed_as: str | None) -> Processor:
    named = replace(family, name=name, probed_as=probed_as)
    digits = name.removeprefix("gfx")
    if digits.endswith("-generic"):
        major, _, minor = digits.removesuffix("-generic").partition("-")
        return replace(named, major=int(major), minor=int(minor or 0), is_generic=True)
    return replace(named, major=int(digits[:-2]), minor=int(digits[-2]), stepping=int(digits[-1], 16))


PROCESSORS: dict[str, Processor] = {
    name: _numbered(name, family, probed_as)
    for names, family, probed_as in _MEMBERS
    for name in names.split()
}


def find_processor(name: str) -> Processor | None:
    """The processor behind a name (`gfx942`), an old alias (`fiji`) or a target id (`gfx90a:xnack+`)."""
    name = name.partition(":")[0].replace("gfx1250-strict", "gfx1250")
    return PROCESSORS.get(ALIASES.get(name, name))


def processor_of_triple(triple: str) -> Processor | None:
    """The processor that a triple names: `amdgpu9.42-...` is gfx942, `amdgpu9.4-...` is gfx9-4-generic."""
    architecture = triple.partition("-")[0]
    if not architecture.startswith("amdgpu"):
        return None
    version = architecture.removeprefix("amdgpu").removesuffix("s")  # 12.50s is gfx1250-strict
    major, _, rest = version.partition(".")
    if len(rest) == 2:
        return PROCESSORS.get(f"gfx{major}{rest}")
    family = _TRIPLE_FAMILIES.get(version, version)
    return PROCESSORS.get(f"gfx{family.replace('.', '-')}-generic")
