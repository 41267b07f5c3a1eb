"""Whether llc will have to find an instruction for a call, with the GPU's own features."""

from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call
from wavelens.rules.shared.live_code import is_live
from wavelens.rules.target.features import may_gain

_LIBRARY_SWITCHES = ("@__oclc_ISA_version", "@__oclc_wavefrontsize64", "@__oclc_wavefrontsize_log2")


def must_be_selected(call: Call, facts: Facts, needing: str) -> bool:
    """`needing` names the intrinsic or the operand that the GPU lacks."""
    return not (may_gain(needing, facts) or may_be_switched_off(call)) and is_live(call, facts)


def may_be_switched_off(call: Call) -> bool:
    """Device library code tests constants that are set when it is linked, and then loses the other paths."""
    return call.block.index > 0 and any(map(call.function.scope.definition, _LIBRARY_SWITCHES))
