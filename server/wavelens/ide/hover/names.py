"""What hover says about a name."""

from collections.abc import Iterator
from itertools import chain

from wavelens.amdgpu.catalogue import Intrinsic, describe_versions, lookup
from wavelens.amdgpu.intrinsics import Divergence, base_name
from wavelens.amdgpu.target import Target
from wavelens.analysis.advice import advice
from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.explain import explain, explain_at, explain_branch
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.analysis.values.known_bits import KnownBitsAnalysis
from wavelens.engine.analyzer import Analyzer
from wavelens.ide import markdown
from wavelens.ide.hover.matrices import describe_matrices
from wavelens.ide.lanes.texts import lanes_paragraph
from wavelens.ide.lines import document_span
from wavelens.ide.navigation.symbols import Symbol
from wavelens.ide.why import verdict, why_markdown
from wavelens.ir.function import Block
from wavelens.ir.instructions import Call, Instruction, Local
from wavelens.ir.module import Definition
from wavelens.syntax import types

_MAX_DEFINITION_LINES = 12
_MAX_NAMES = 8
_DIVERGENCE = {
    Divergence.SOURCE: "Its result is **divergent**, whatever the operands.",
    Divergence.ALWAYS_UNIFORM: "Its result is **uniform**, whatever the operands.",
    Divergence.FOLLOWS_OPERANDS: "",
}


def describe_symbol(analyzer: Analyzer, symbol: Symbol, uri: str) -> str:
    target = symbol.target
    paragraphs: Iterator[str]
    base = base_name(symbol.key[1:]) if symbol.key[0] == "@" else None
    if base and (intrinsic := lookup(base)):
        segment = analyzer.document.segment_at(symbol.span.line)
        gpu = symbol.facts.target if symbol.facts else analyzer.target_of(segment)
        call = symbol.user if isinstance(symbol.user, Call) else None
        declared = target.site.type if isinstance(target, Definition) else None
        type = call.signature.function_type if call else declared
        paragraphs = chain(
            _intrinsic(intrinsic, gpu, call.argument_count if call else None, analyzer.llvm_version),
            describe_matrices(base, type.result if isinstance(type, types.FunctionType) else None, gpu),
        )
    elif isinstance(target, Definition):
        paragraphs = _definition(target)
    elif isinstance(target, Local) and symbol.facts:
        paragraphs = _value(symbol.facts, target, symbol.user, uri)
    elif isinstance(target, Block) and symbol.facts and target.function is symbol.facts.function:
        paragraphs = _block(symbol.facts, target, uri)
    else:
        return ""
    return "\n\n".join(filter(None, paragraphs))


def describe_branch(facts: Facts, block: Block, uri: str) -> str:
    if not facts.target.is_amdgpu or len(block.successors) < 2:
        return ""
    explanation = explain_branch(facts, block)
    effect = "lanes may go different ways" if explanation.is_divergent else "the whole wave goes one way"
    return f"**{verdict(explanation).capitalize()} branch**: {effect}.\n\n{why_markdown(explanation, uri)}"


def _value(facts: Facts, value: Local, user: Instruction | None, uri: str) -> Iterator[str]:
    yield markdown.fenced(value.text if value.type is types.UNKNOWN else value.typed_text)
    if not facts.target.is_amdgpu:
        return
    explanation = explain(facts, value)
    heading = verdict(explanation).capitalize()
    if user and value in user.inputs and not explanation.is_divergent:
        at_use = explain_at(facts, value, user)
        if at_use.is_divergent:
            explanation, heading = at_use, f"Uniform where it is defined, but {verdict(at_use)} here"
    separator = "\n\n" if len(explanation.steps) > 1 else " "
    yield f"**{heading}.**{separator}{why_markdown(explanation, uri)}"
    yield lanes_paragraph(facts, value, user if user and value in user.inputs else None)
    yield from (f"{markdown.with_names(each.text)}." for each in advice(facts, value))
    bits = facts.get(KnownBitsAnalysis).of(value)
    if bits and not bits.is_unknown:
        yield f"**Known bits:** {bits.describe()}."


def _block(facts: Facts, block: Block, uri: str) -> Iterator[str]:
    yield markdown.fenced(f"label %{block.name}")
    names = [markdown.code(f"%{each.name}") for each in dict.fromkeys(block.predecessors)]
    if names:
        more = f" and {len(names) - _MAX_NAMES} more" if len(names) > _MAX_NAMES else ""
        yield f"Reached from {', '.join(names[:_MAX_NAMES])}{more}."
    if not facts.target.is_amdgpu:
        return
    uniformity, cycle = facts.get(Uniformity), facts.get(Cycles).innermost(block)
    for branch, words in (
        (uniformity.joins.get(block), "Lanes meet again here that parted at"),
        (uniformity.controlling_branch(block), "Some lanes may be inactive here, because of"),
        (
            uniformity.divergent_exits.get(cycle) if cycle and cycle.header is block else None,
            "Lanes leave this loop in different iterations, because of",
        ),
    ):
        if branch:
            yield f"{words} the divergent branch on {markdown.line_link(uri, document_span(branch).line)}."


def _definition(definition: Definition) -> Iterator[str]:
    lines = definition.site.text.removesuffix("{").splitlines()
    yield markdown.fenced(
        "\n".join(lines[:_MAX_DEFINITION_LINES] + ["…"] * (len(lines) > _MAX_DEFINITION_LINES))
    )


def _intrinsic(intrinsic: Intrinsic, target: Target, count: int | None, version: int | None) -> Iterator[str]:
    signature = intrinsic.signature(count, version)
    yield markdown.fenced(
        "\n".join([signature.describe(intrinsic.name), *(f"; {each}" for each in signature.constraints())])
    )
    yield f"{markdown.sentence(intrinsic.summary or '')} {_DIVERGENCE[intrinsic.divergence]}".strip()
    scalars: dict[str, list[str]] = {}
    for parameter in signature.parameters:
        if parameter.if_divergent:
            scalars.setdefault(parameter.if_divergent.value, []).append(markdown.code(f"%{parameter.name}"))
    for consequence, names in scalars.items():
        yield f"{' and '.join(names)} must be uniform; otherwise {consequence}."
    if intrinsic.is_available_on(target.processor) is False:
        yield f"**Not available on {target.processor}.**"
    if removal := intrinsic.removal:
        successor = markdown.code(removal.successor)
        yield f"Only in {describe_versions(intrinsic.versions)}; its successor is {successor}."
