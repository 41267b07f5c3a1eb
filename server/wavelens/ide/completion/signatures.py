"""The signature of the call in which the cursor stands."""

from typing import NamedTuple

from wavelens.amdgpu.catalogue import Intrinsic, Parameter, Signature, describe_versions, lookup
from wavelens.amdgpu.intrinsics import base_name
from wavelens.engine.analyzer import Analyzer
from wavelens.ide.completion.typing_context import context_at
from wavelens.ir.sites import Site
from wavelens.syntax.names import canonical
from wavelens.syntax.types import FunctionType


class ParameterHelp(NamedTuple):
    start: int
    end: int
    """Where it is in the label."""
    documentation: str


class Form(NamedTuple):
    label: str
    parameters: list[ParameterHelp]
    documentation: str
    """Plain text."""
    active_parameter: int
    """Beyond the last one if the call has too many arguments."""


def signature_help(analyzer: Analyzer, line: int, column: int) -> list[Form]:
    """The callee's forms, the likeliest first. Only an intrinsic that has changed has several."""
    context = context_at(analyzer.document, line, column)
    if context is None or context.call is None:
        return []
    callee, argument = context.call
    name = canonical(callee[1:])
    header = analyzer.scope_of(analyzer.document.segment_at(line)).module.definition(f"@{name}")
    declared = header.site if header and isinstance(header.site.type, FunctionType) else None
    intrinsic = lookup(base_name(name) or "")
    if intrinsic is None:
        return [_declared_form(declared, argument)] if declared else []

    def unlikeliness(signature: Signature) -> tuple[bool, bool]:
        is_too_short = argument >= len(signature.parameters) and not signature.is_variadic
        return is_too_short, declared is not None and not signature.takes(len(declared.parameter_texts))

    signatures = sorted(intrinsic.signatures_in(analyzer.llvm_version), key=unlikeliness)
    return [_intrinsic_form(intrinsic, signature, argument) for signature in signatures]


def _intrinsic_form(intrinsic: Intrinsic, signature: Signature, argument: int) -> Form:
    label, labels = signature.describe(intrinsic.name), signature.parameter_labels()
    notes = [intrinsic.summary, *(f"{constraint}." for constraint in signature.constraints())]
    if len(intrinsic.signatures) > 1:
        notes.append(f"This form is in {describe_versions(signature.versions)}.")
    remarks = [_remark(parameter) for parameter in signature.parameters]
    head = label.removesuffix(f"({', '.join(labels)})")
    return _form(head, labels, remarks, " ".join(filter(None, notes)), argument)


def _remark(parameter: Parameter) -> str:
    if parameter.if_divergent:
        return f"Should be uniform; otherwise {parameter.if_divergent.value}."
    return "Must be a constant." if parameter.is_immediate else ""


def _declared_form(header: Site, argument: int) -> Form:
    type = header.type
    assert isinstance(type, FunctionType)
    labels = [" ".join(parameter.split()) for parameter in header.parameter_texts]
    return _form(f"{type.result} {header.key}", labels + ["..."] * type.variadic, [], "", argument)


def _form(head: str, labels: list[str], remarks: list[str], documentation: str, argument: int) -> Form:
    parameters, start = [], len(head) + 1
    for index, label in enumerate(labels):
        parameters.append(ParameterHelp(start, start + len(label), "".join(remarks[index : index + 1])))
        start += len(label) + len(", ")
    active = min(argument, len(labels) - 1) if labels[-1:] == ["..."] else argument
    return Form(f"{head}({', '.join(labels)})", parameters, documentation, active)
