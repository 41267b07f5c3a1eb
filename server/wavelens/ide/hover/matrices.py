"""Spells out the shape and the types that a matrix intrinsic has in its name."""

import re
from collections.abc import Iterator

from wavelens.amdgpu.target import Target
from wavelens.syntax.types import Type, VectorType

_NAME = re.compile(
    r"(?P<family>mfma|wmma|smfmac|swmmac)(?:\.scale(?:16)?)?\.(?P<result>\w+)"
    r"\.(?P<m>[0-9]+)x(?P<n>[0-9]+)x(?P<k>[0-9]+)\.?(?P<a>[a-z]\w+)(?:\.(?P<b>[a-z]{2}8))?"
)
_MFMA_LANES = 64
_ELEMENTS = {
    "fp8": "8-bit floats with 4 exponent bits",
    "bf8": "8-bit floats with 5 exponent bits",
    "f8f6f4": "floats of 8, 6 or 4 bits, as an immediate chooses",
    "f4": "4-bit floats",
    "iu8": "8-bit integers, signed or not as an immediate chooses",
    "iu4": "4-bit integers, signed or not as an immediate chooses",
    "xf32": "`f32`, multiplied at reduced precision",
}


def describe_matrices(base: str, result: Type | None, target: Target) -> Iterator[str]:
    """`result` is the type of the call under the cursor, if there is one."""
    found = _NAME.match(base)
    if found is None:
        return
    m, n, k = (int(found[each]) for each in "mnk")
    a, b = (_ELEMENTS.get(each, f"`{each}`") for each in (found["a"], found["b"] or found["a"]))
    c, d = ("f32", "bf16") if found["result"] == "bf16f32" else (found["result"],) * 2
    is_sparse = found["family"].startswith("s")
    yield "\n".join(
        (
            "| Matrix | Rows × columns | Elements |\n|---|---|---|",
            f"| A | {m} × {k}{f', stored as {m} × {k // 2}' if is_sparse else ''} | {a} |",
            f"| B | {k} × {n} | {b} |",
            f"| C | {m} × {n} | `{c}` |",
            f"| Result | {m} × {n} | `{d}` |",
        )
    )
    lanes = _MFMA_LANES if "mfma" in found["family"] else target.wave_size
    blocks = 1
    if found["family"] == "mfma" and result is not None:
        blocks = max(1, (result.count if isinstance(result, VectorType) else 1) * _MFMA_LANES // (m * n))
    if lanes and (result is not None or found["family"] != "mfma"):
        products = f"{blocks} such products at once" if blocks > 1 else "one such product"
        share = blocks * m * n // lanes
        yield f"The wave computes {products}, and each of its {lanes} lanes holds {share} of the results."
