"""The calling conventions that AMDGPU has, and the systems that a triple names."""

KERNELS = frozenset({"amdgpu_kernel", "spir_kernel"})
SHADERS = frozenset({f"amdgpu_{stage}" for stage in ("vs", "gs", "ps", "cs", "hs", "ls", "es")})
CHAINS = frozenset({"amdgpu_cs_chain", "amdgpu_cs_chain_preserve"})
GRAPHICS = SHADERS | CHAINS | {"amdgpu_gfx", "amdgpu_gfx_whole_wave"}
ENTRY_POINTS = KERNELS | SHADERS
"""The hardware starts these, and they own the LDS and the scratch."""
CALLABLE = frozenset({"ccc", "fastcc", "coldcc", "amdgpu_gfx"})
"""Those that a `call` may have."""

_NUMBERS = {
    0: "ccc",
    8: "fastcc",
    9: "coldcc",
    76: "spir_kernel",
    87: "amdgpu_vs",
    88: "amdgpu_gs",
    89: "amdgpu_ps",
    90: "amdgpu_cs",
    91: "amdgpu_kernel",
    93: "amdgpu_hs",
    95: "amdgpu_ls",
    96: "amdgpu_es",
    100: "amdgpu_gfx",
    104: "amdgpu_cs_chain",
    105: "amdgpu_cs_chain_preserve",
    124: "amdgpu_gfx_whole_wave",
}
_BY_NUMBER = {f"cc {number}": name for number, name in _NUMBERS.items()}


def convention_name(written: str) -> str:
    """`cc 91` is `amdgpu_kernel`. Anything else stands for itself."""
    return _BY_NUMBER.get(written, written)


def system_of(triple: str | None) -> str | None:
    """`amdhsa`, `amdpal`, `mesa3d`, or the empty string for a triple that names none. None for no triple."""
    if triple is None:
        return None
    return next((each for each in ("amdhsa", "amdpal", "mesa3d") if f"-{each}" in triple), "")
