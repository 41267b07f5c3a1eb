"""The inline assembly that only copies a value, which code uses to hide it from the optimiser."""

import re

from wavelens.ir.values import InlineAsm
from wavelens.semantics.arrays.forms import Request
from wavelens.semantics.arrays.group import Operation
from wavelens.semantics.arrays.lane_reads import first_active
from wavelens.semantics.errors import NotModelled

_COMMENT = re.compile(r";.*|//.*")
_MOVE = re.compile(r"[sv]_mov_b(?:32|64)(?:_e32)?\s+\$0\s*,\s*\$1")


def copy_of(asm: InlineAsm, request: Request) -> Operation:
    text = _COMMENT.sub("", asm.template).strip()
    constraints = [each for each in asm.constraints.split(",") if not each.startswith("~")]
    keeps_type = list(request.operand_types) == [request.result_type]
    if keeps_type and len(constraints) == 2:
        output, input = (each.lstrip("=&") for each in constraints)
        if (_MOVE.fullmatch(text) and input in ("s", "v")) or (not text and input == "0"):
            # llc puts the first active lane's value in a scalar register.
            return first_active if "s" in (output, input) else lambda group, value: value
    raise NotModelled("inline assembly")
