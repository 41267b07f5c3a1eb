"""Builds IR from text, for tests below the engine."""

from wavelens.amdgpu.target import Claim, Origin, claim_of_attributes, resolve_target
from wavelens.ir.document import Document
from wavelens.ir.function import Function
from wavelens.ir.scope import Scope
from wavelens.syntax.parser import Parser

_parser = Parser()


def document_of(text):
    return Document(text, _parser)


def functions_of(text):
    document = document_of(text)
    return [
        Function(source, Scope(document.module_of(segment), segment))
        for segment in document.segments
        for source in document.outline(segment).functions
    ]


def function_of(text):
    [function] = functions_of(text)
    return function


def syntax_errors(text):
    """(line from 1, message) for each error."""
    document = document_of(text)
    return [
        (segment.start + error.span.line + 1, error.message)
        for segment in document.segments
        for error in document.outline(segment).errors
    ]


def target_of(function, cpu=None, wave_size=None):
    """The target that `opt -mcpu=CPU` would use: attributes win, and RUN lines do not count."""
    claims = [claim_of_attributes(function.attributes.strings), Claim(Origin.CHOICE, cpu, wave_size)]
    return resolve_target(claims, None)
