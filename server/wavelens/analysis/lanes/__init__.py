"""What the lanes really hold: each value as an expression in their ids and in unknowns that they share.

This file is the package's public face. Code outside the package imports from here, and from no file below.
Each part imports only those before it: terms, group, instructions, flow, witness, and then the files here.
"""

from wavelens.analysis.lanes.answers import Agreement, Lanes
from wavelens.analysis.lanes.flow.callees import Constants, calls_made_with, constants_passed
from wavelens.analysis.lanes.flow.evaluator import Evaluator
from wavelens.analysis.lanes.flow.parting import Parting, assumed_parting
from wavelens.analysis.lanes.flow.slots import Slots
from wavelens.analysis.lanes.flow.unshared import from_atomics_or_arguments
from wavelens.analysis.lanes.group.ids import lane_number, library_function
from wavelens.analysis.lanes.group.layout import Layout, in_wave, layout_of, reads_row
from wavelens.analysis.lanes.group.sizes import GROUP_ID
from wavelens.analysis.lanes.instructions.intrinsics import LANE_INTRINSICS
from wavelens.analysis.lanes.instructions.meaning import LOCKING_ATOMICS
from wavelens.analysis.lanes.instructions.steps import number_term
from wavelens.analysis.lanes.lists import first_values, lane_ranges
from wavelens.analysis.lanes.terms.algebra import add, apply, by_lane, multiple, resized, subtract
from wavelens.analysis.lanes.terms.columns import Column
from wavelens.analysis.lanes.terms.guards import TRUE, Guards, negated
from wavelens.analysis.lanes.terms.integers import OPERAND_COUNTS, operations, signed
from wavelens.analysis.lanes.terms.term import (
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
from wavelens.analysis.lanes.wording import describe_lanes, name_of_factor

__all__ = [
    "GROUP_ID",
    "LANE_INTRINSICS",
    "LOCKING_ATOMICS",
    "OPERAND_COUNTS",
    "TRUE",
    "Agreement",
    "Atom",
    "Column",
    "Constants",
    "Evaluator",
    "Factor",
    "Guards",
    "Lanes",
    "Layout",
    "Origin",
    "Parting",
    "Slots",
    "Term",
    "Unknown",
    "add",
    "apply",
    "assumed_parting",
    "by_lane",
    "calls_made_with",
    "constants_passed",
    "describe_lanes",
    "first_values",
    "from_atomics_or_arguments",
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
