"""The project's own examples."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
TENSOR_COPY, WATERFALL, ROW_SHARE = (
    (EXAMPLES / f"{name}.ll").read_text(encoding="utf-8")
    for name in ("tensor_copy", "waterfall", "row_share")
)


def line_of(text, needle):
    """From 1."""
    return text[: text.index(needle)].count("\n") + 1
