"""What the lanes really hold: each value as an expression in their ids and in unknowns that they share.

This file is the package's public face. Code outside the package imports from here, and from no file below.
"""

from wavelens.analysis.lanes.algebra import add, apply, by_lane, multiple, resized, subtract
from wavelens.analysis.lanes.calls import TURN_LANES_OFF, blocks_reached_with
from wavelens.analysis.lanes.columns import Column
from wavelens.analysis.lanes.guards import TRUE, Guards, negated
from wavelens.analysis.lanes.ids import lane_number, library_function
from wavelens.analysis.lanes.integers import OPERAND_COUNTS, operations, signed
from wavelens.analysis.lanes.intrinsics import LANE_INTRINSICS
from wavelens.analysis.lanes.lanes import Agreement, Lanes
from wavelens.analysis.lanes.layout import Layout, layout_of, reads_row
from wavelens.analysis.lanes.parting import Parting, assumed_parting
from wavelens.analysis.lanes.steps import number_term
from wavelens.analysis.lanes.terms import (
    Atom,
    Factor,
    Origin,
    Term,
    Unknown,
    low_zeros,
    term_of,
    unevaluated,
    unknown,
)
from wavelens.analysis.lanes.trail import trail_to_source
from wavelens.analysis.lanes.trials import in_wave
from wavelens.analysis.lanes.wording import describe_lanes, first_values, lane_ranges, name_of_factor

__all__ = [
    "LANE_INTRINSICS",
    "OPERAND_COUNTS",
    "TRUE",
    "TURN_LANES_OFF",
    "Agreement",
    "Atom",
    "Column",
    "Factor",
    "Guards",
    "Lanes",
    "Layout",
    "Origin",
    "Parting",
    "Term",
    "Unknown",
    "add",
    "apply",
    "assumed_parting",
    "blocks_reached_with",
    "by_lane",
    "describe_lanes",
    "first_values",
    "in_wave",
    "lane_number",
    "lane_ranges",
    "layout_of",
    "library_function",
    "low_zeros",
    "multiple",
    "name_of_factor",
    "negated",
    "number_term",
    "operations",
    "reads_row",
    "resized",
    "signed",
    "subtract",
    "term_of",
    "trail_to_source",
    "unevaluated",
    "unknown",
]
