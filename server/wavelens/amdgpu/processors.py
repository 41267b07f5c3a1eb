"""The AMDGPU processors, their spellings, and what each can do."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Processor:
    """One `-mcpu` value. A generic processor has what all the members of its family share."""

    name: str
    major: int
    minor: int
    stepping: int
    is_generic: bool = False

    def __str__(self) -> str:
        return self.name

    @property
    def version(self) -> tuple[int, int, int]:
        return (self.major, self.minor, self.stepping)

    @property
    def is_gfx940_family(self) -> bool:
        """gfx940 to gfx950."""
        return self.major == 9 and self.minor >= 4

    @property
    def is_gfx90a_family(self) -> bool:
        """gfx90a and its successors up to gfx950."""
        return self.version == (9, 0, 10) or self.is_gfx940_family

    @property
    def is_gfx1250_family(self) -> bool:
        return (self.major, self.minor) == (12, 5)

    @property
    def wave_sizes(self) -> tuple[int, ...]:
        if self.major < 10:
            return (64,)
        return (32,) if self.is_gfx1250_family else (32, 64)

    @property
    def default_wave_size(self) -> int:
        return self.wave_sizes[0]

    @property
    def has_16_bit_instructions(self) -> bool:
        return self.major >= 8

    @property
    def has_fmed3_f16(self) -> bool:
        return self.major >= 9

    @property
    def has_ieee_mode_switch(self) -> bool:
        """Whether IEEE mode can be off. Without the switch it is on, whatever "amdgpu-ieee" says."""
        return self.version < (11, 7, 0)

    @property
    def has_number_minimum(self) -> bool:
        """Minimum, maximum and median prefer a number to any NaN, signalling or not."""
        return self.major >= 12

    @property
    def has_fnuz_floats(self) -> bool:
        """Its 8-bit floats have no infinity and no negative zero, unlike the OCP formats of later GPUs."""
        return (self.major, self.minor) == (9, 4)

    @property
    def has_full_range_sine(self) -> bool:
        """`sin` and `cos` take angles beyond 256 turns."""
        return self.major >= 10 or self.is_gfx940_family

    @property
    def permute_span(self) -> int | None:
        """How many lanes `ds.permute` and `ds.bpermute` reach across. gfx13 is not documented."""
        return None if self.major >= 13 else 32 if self.major in (10, 11) else 64

    @property
    def has_dpp(self) -> bool:
        return self.major >= 8

    @property
    def has_dpp_wave_controls(self) -> bool:
        """The DPP controls that cross rows: wave shifts, wave rotates and row_bcast."""
        return self.major in (8, 9)

    @property
    def has_row_share(self) -> bool:
        """DPP controls 336 to 351, which the gfx90a family calls row_newbcast."""
        return self.major >= 10 or self.is_gfx90a_family

    @property
    def has_row_xmask(self) -> bool:
        return self.major >= 10

    @property
    def has_dpp8(self) -> bool:
        return self.major >= 10

    @property
    def has_permlane16(self) -> bool:
        """Both permlane16 and permlanex16."""
        return self.major >= 10

    @property
    def has_permlane64(self) -> bool:
        """The instruction exists; it moves data only in wave64."""
        return self.major >= 11

    @property
    def has_swizzle_rotate(self) -> bool:
        """The rotate and FFT modes of ds.swizzle."""
        return self.major >= 9

    @property
    def has_images(self) -> bool:
        return not (self.is_gfx940_family or self.is_gfx1250_family)

    @property
    def has_d16_images(self) -> bool:
        """16-bit image data. Like A16 and G16, it goes by generation, with or without `has_images`."""
        return self.major >= 8

    @property
    def has_a16(self) -> bool:
        """16-bit image addresses."""
        return self.major >= 9

    @property
    def has_g16(self) -> bool:
        """16-bit image gradients beside 32-bit addresses."""
        return self.major >= 10

    @property
    def has_default_component_zero(self) -> bool:
        """A format or image store writes zero to the components that it omits."""
        return self.major < 12

    @property
    def has_default_component_broadcast(self) -> bool:
        """A format or image store copies component 0 to the components that it omits."""
        return self.major >= 12

    @property
    def has_globally_addressable_scratch(self) -> bool:
        """A flat pointer to private memory holds the lane's number, so it is divergent."""
        return self.is_gfx1250_family or self.major >= 13


_NAMES = """
    gfx600 gfx601 gfx602
    gfx700 gfx701 gfx702 gfx703 gfx704 gfx705
    gfx801 gfx802 gfx803 gfx805 gfx810
    gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90a gfx90c gfx9-generic
    gfx940 gfx941 gfx942 gfx950 gfx9-4-generic
    gfx1010 gfx1011 gfx1012 gfx1013 gfx10-1-generic
    gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx10-3-generic
    gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 gfx1154 gfx11-generic
    gfx1170 gfx1171 gfx1172 gfx11-7-generic
    gfx1200 gfx1201 gfx12-generic
    gfx1250 gfx1251 gfx12-5-generic
    gfx1310 gfx13-generic
"""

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


def _from_name(name: str) -> Processor:
    digits = name.removeprefix("gfx")
    if digits.endswith("-generic"):
        major, _, minor = digits.removesuffix("-generic").partition("-")
        return Processor(name, int(major), int(minor or 0), 0, is_generic=True)
    return Processor(name, int(digits[:-2]), int(digits[-2]), int(digits[-1], 16))


PROCESSORS: dict[str, Processor] = {name: _from_name(name) for name in _NAMES.split()}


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
