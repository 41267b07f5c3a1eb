"""What `values/lane_arithmetic.py` still imports."""

from wavelens.analysis.lanes import OPERAND_COUNTS, operations

__all__ = ["OPERAND_COUNTS", "operations"]
