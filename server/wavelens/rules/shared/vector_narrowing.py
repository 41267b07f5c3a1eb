"""Makes a call return only some elements of its vector, and adapts its users."""

from collections.abc import Sequence

from wavelens.analysis.values.vector_demand import is_elementwise
from wavelens.analysis.values.vector_elements import constant_position, shuffle_picks
from wavelens.ir.constants import Poison
from wavelens.ir.instructions import Call, Instruction
from wavelens.ir.opcodes import NUMBER_CASTS
from wavelens.ir.values import Spelled, Value
from wavelens.rewrite.rewriter import Rewriter, Source, typed
from wavelens.rules.shared.vector_building import insertion_text, is_identity, shuffle_text
from wavelens.syntax import types
from wavelens.syntax.types import Type, VectorType

_MAX_CASTS = 4

_Mask = list[int | None]


def narrow_result(
    rewrite: Rewriter, call: Call, kept: Sequence[int], intrinsic: str, arguments: Sequence[Source]
) -> None:
    """Changes the call to one that returns the elements `kept`; the others become poison.

    Casts of the result are narrowed with it, and extracts and shuffles are re-indexed. Only if some other
    user remains is the vector widened again, under its old name.
    """
    chain = _with_casts(call)
    last = chain[-1]
    places = {position: place for place, position in enumerate(kept)}
    masks = {user: _mask_read_by(user, last, places) for user in last.users}
    must_widen = None in masks.values()
    narrow: Value = call
    for each in chain:
        type = types.vector_or_scalar(len(kept), each.type.scalar)
        cast = f"{' '.join((each.opcode, *each.flags))} {typed(narrow)} to {type}"
        if each is last and must_widen:
            narrow = (
                rewrite.insert_copy(call, "narrow", intrinsic, arguments, type)
                if each is call
                else rewrite.insert(each, "narrow", type, cast)
            )
            continue
        if each is call:
            rewrite.change_call(call, intrinsic, arguments, type)
        else:
            rewrite.redefine(each, cast, same_value=False)
        narrow = Spelled(type, each.text)
    for user, mask in masks.items():
        if mask is not None:
            _read_from(rewrite, user, narrow, mask)
    if must_widen:
        assert isinstance(last.type, VectorType)
        widening = [places.get(position) for position in range(last.type.count)]
        rewrite.redefine(last, _reading_text(narrow, widening, last.type), same_value=False)


def _with_casts(call: Call) -> list[Instruction]:
    chain: list[Instruction] = [call]
    while len(chain) <= _MAX_CASTS and (user := chain[-1].sole_user):
        if user.opcode not in NUMBER_CASTS or not is_elementwise(user, chain[-1]):
            break
        chain.append(user)
    return chain


def _mask_read_by(user: Instruction, vector: Instruction, places: dict[int, int]) -> _Mask | None:
    """Where the user's elements are in the narrow value. None if it needs the whole vector."""
    if user.opcode == "extractelement" and user.operands[0].value is vector:
        position = constant_position(user)
        return None if position is None else [places.get(position)]
    picks = shuffle_picks(user) if user.opcode == "shufflevector" else None
    if not picks or any(
        pick and pick.vector is not vector and not isinstance(pick.vector, Poison) for pick in picks
    ):
        return None
    mask = [places.get(pick.position) if pick and pick.vector is vector else None for pick in picks]
    is_splat_of_scalar = len(places) == 1 and mask.count(0) > 1
    return None if is_splat_of_scalar else mask


def _read_from(rewrite: Rewriter, user: Instruction, narrow: Value, mask: _Mask) -> None:
    if all(each is None for each in mask):
        rewrite.replace(user, Poison(user.type))
    elif user.type is narrow.type and is_identity(mask):
        rewrite.replace(user, narrow)
    elif user.opcode == "extractelement":
        rewrite.redefine(user, f"extractelement {typed(narrow)}, {user.operands[1].type} {mask[0]}")
    else:
        rewrite.redefine(user, _reading_text(narrow, mask, user.type))


def _reading_text(narrow: Value, mask: _Mask, type: Type) -> str:
    if isinstance(narrow.type, VectorType):
        return shuffle_text(narrow, mask)
    return insertion_text(Poison(type), narrow, mask.index(0))
