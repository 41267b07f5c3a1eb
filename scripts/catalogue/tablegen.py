"""Reads the intrinsics' signatures from one LLVM release's headers."""

import json
import re
import subprocess
from pathlib import Path
from typing import Any

from wavelens.amdgpu.intrinsics import PREFIX

Record = dict[str, Any]

_OVERLOAD_KINDS = {"any", "anyint", "anyfloat", "anyvector", "anyptr"}
_SCALARS = {
    "f16": "half",
    "bf16": "bfloat",
    "f32": "float",
    "f64": "double",
    "MetadataVT": "metadata",
    "Metadata": "metadata",
    "isVoid": "...",
}


def read_records(include: Path) -> Record:
    command = ["llvm-tblgen-22", "-dump-json", f"-I{include}", f"{include}/llvm/IR/Intrinsics.td"]
    records: Record = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return records


def name_of(intrinsic: Record) -> str:
    return str(intrinsic["LLVMName"] or "llvm." + intrinsic["!name"].removeprefix("int_").replace("_", "."))


def read_signatures(include: Path) -> dict[str, str]:
    """Each AMDGPU intrinsic's signature, in the form that `Signature.parse` reads."""
    records = read_records(include)
    signatures = {}
    for key in records["!instanceof"]["Intrinsic"]:
        name = name_of(records[key])
        if name.startswith(PREFIX):
            signatures[name.removeprefix(PREFIX)] = _signature(records[key], records)
    return signatures


def _signature(intrinsic: Record, records: dict[str, Record]) -> str:
    overloads: list[str] = []
    results = [_type(records[each["def"]], overloads) for each in intrinsic["RetTypes"]]
    parameters = [_type(records[each["def"]], overloads) for each in intrinsic["ParamTypes"]]
    properties = [records[each["def"]] for each in intrinsic["IntrProperties"]]
    for index in {each["ArgNo"] - 1 for each in properties if "ImmArg" in each["!superclasses"]}:
        parameters[index] += " immarg"
    result = f"{{ {', '.join(results)} }}" if len(results) > 1 else "".join(results) or "void"
    return ";".join([" ".join(overloads), result, *parameters])


def _type(record: Record, overloads: list[str]) -> str:
    """The type's text. An overloaded type is `$N`, and adds its kind to `overloads`."""
    kind = record["!name"].removeprefix("llvm_").removesuffix("_ty")
    if "LLVMAnyPointerType" in record["!superclasses"]:
        kind = "anyptr"
    if kind in _OVERLOAD_KINDS:
        overloads.append(kind)
        return f"${len(overloads) - 1}"
    if "LLVMMatchType" in record["!superclasses"]:
        return f"${record['Number']}"
    if "LLVMQualPointerType" in record["!superclasses"]:
        space = record["AddrSpace"] if "AddrSpace" in record else [0, *record["Sig"][1:]][-1]
        return f"ptr addrspace({space})" if space else "ptr"
    machine_type = record["VT"]["def"]
    if vector := re.fullmatch(r"v(\d+)(\w+)", machine_type):
        return f"<{vector[1]} x {_SCALARS.get(vector[2], vector[2])}>"
    return _SCALARS.get(machine_type, machine_type)
