"""The messages of s.sendmsg, s.sendmsghalt and s.sendmsg.rtn."""

from dataclasses import dataclass

from wavelens.amdgpu.immediates.decoded import Decoded, bits
from wavelens.amdgpu.processors import Processor

_NEWEST = (99, 0)


@dataclass(frozen=True, slots=True)
class Message:
    id: int
    name: str
    meaning: str
    first: tuple[int, int] = (6, 0)
    """The first (major, minor) version to define it."""
    end: tuple[int, int] = _NEWEST
    """The first version that no longer does."""
    ignores_m0: bool = False
    """True only where it is known that the message does not read m0."""


_MESSAGES = (
    Message(1, "INTERRUPT", "Interrupts the host"),
    Message(2, "GS", "Emits a vertex or cuts a strip in a geometry shader", end=(11, 0)),
    Message(2, "HS_TESSFACTOR", "Reports a hull shader's tessellation factors", (11, 0)),
    Message(3, "GS_DONE", "Reports that a geometry shader has finished", end=(11, 0)),
    Message(3, "DEALLOC_VGPRS", "Frees the wave's vector registers early", (11, 0), ignores_m0=True),
    Message(4, "SAVEWAVE", "Asks for the wave's context to be saved", (8, 0), (11, 0), ignores_m0=True),
    Message(5, "STALL_WAVE_GEN", "Stops new waves from launching", (9, 0), (12, 0), ignores_m0=True),
    Message(6, "HALT_WAVES", "Halts the running waves", (9, 0), (12, 0), ignores_m0=True),
    Message(7, "ORDERED_PS_DONE", "Ends a pixel shader's ordered section", (9, 0), (11, 0), ignores_m0=True),
    Message(8, "EARLY_PRIM_DEALLOC", "Frees primitive storage early", (9, 0), (11, 0), ignores_m0=True),
    Message(9, "GS_ALLOC_REQ", "Reserves space for the vertices and primitives to export", (9, 0)),
    Message(10, "GET_DOORBELL", "Fetches the queue's doorbell", (9, 0), (11, 0), ignores_m0=True),
    Message(10, "SAVEWAVE_HAS_TDM", "Flags tensor state in a saved wave", (12, 5), (13, 0), ignores_m0=True),
    Message(11, "GET_DDID", "Fetches the id of the draw or dispatch", (10, 0), (11, 0), ignores_m0=True),
    Message(15, "SYSMSG", "Sends a system message", end=(11, 0), ignores_m0=True),
    Message(128, "RTN_GET_DOORBELL", "Returns the queue's doorbell", (11, 0)),
    Message(129, "RTN_GET_DDID", "Returns the id of the draw or dispatch", (11, 0)),
    Message(130, "RTN_GET_TMA", "Returns the address of the trap handler's memory", (11, 0)),
    Message(131, "RTN_GET_REALTIME", "Returns the constant-rate clock", (11, 0)),
    Message(132, "RTN_SAVE_WAVE", "Asks for the wave's context to be saved", (11, 0)),
    Message(133, "RTN_GET_TBA", "Returns the trap handler's address", (11, 0)),
    Message(134, "RTN_GET_TBA_TO_PC", "Jumps to the trap handler", (11, 0)),
    Message(135, "RTN_GET_SE_AID_ID", "Returns the ids of the shader engine and the die", (12, 0)),
    Message(136, "RTN_GET_CLUSTER_BARRIER_STATE", "Returns the cluster barrier's state", (12, 5)),
)
_GEOMETRY_OPERATIONS = {0: "NOP", 1: "CUT", 2: "EMIT", 3: "EMIT_CUT"}
_SYSTEM_OPERATIONS = {1: "ECC_ERR_INTERRUPT", 2: "REG_RD", 3: "HOST_TRAP_ACK", 4: "TTRACE_PC"}


def find_message(value: int, processor: Processor | None) -> Message | None:
    """The message that a first argument selects. None if the processor is unknown or does not define it."""
    if processor is None:
        return None
    message_id = bits(value, 0, 8 if processor.major >= 11 else 4)
    version = (processor.major, processor.minor)
    return next(
        (each for each in _MESSAGES if each.id == message_id and each.first <= version < each.end), None
    )


def decode_message(value: int, processor: Processor | None) -> Decoded | None:
    message = find_message(value, processor)
    if processor is None or message is None:
        return None
    operands = _operands(message, value, processor)
    if operands is None:
        return None
    payload = " It does not read m0." if message.ignores_m0 else ""
    return Decoded(", ".join([f"MSG_{message.name}", *operands]), f"{message.meaning}.{payload}")


def _operands(message: Message, value: int, processor: Processor) -> list[str] | None:
    """The operation and the stream, where the message has them. None if they are not valid for it."""
    operation, stream = (bits(value, 4, 3), bits(value, 8, 2)) if processor.major < 11 else (0, 0)
    if message.name in ("GS", "GS_DONE") and operation in _GEOMETRY_OPERATIONS:
        name = f"GS_OP_{_GEOMETRY_OPERATIONS[operation]}"
        if operation:
            return [name, str(stream)]
        return [name] if message.name == "GS_DONE" and not stream else None
    if message.name == "SYSMSG":
        was_dropped = operation == 3 and processor.major >= 9
        is_valid = operation in _SYSTEM_OPERATIONS and not was_dropped and not stream
        return [f"SYSMSG_OP_{_SYSTEM_OPERATIONS[operation]}"] if is_valid else None
    return None if operation or stream else []
