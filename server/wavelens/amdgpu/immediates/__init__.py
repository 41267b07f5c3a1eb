"""Turns the magic numbers in intrinsic calls into words."""

from wavelens.amdgpu.immediates.decoded import Decoded
from wavelens.amdgpu.immediates.dispatch import IS_FPCLASS, decode
from wavelens.amdgpu.immediates.dpp import decode_dpp_control, has_dpp_control
from wavelens.amdgpu.immediates.messages import Message, find_message

__all__ = [
    "IS_FPCLASS",
    "Decoded",
    "Message",
    "decode",
    "decode_dpp_control",
    "find_message",
    "has_dpp_control",
]
