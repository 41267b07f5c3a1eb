"""Renames a value, block, global, type, attribute group, metadata node, comdat or FileCheck variable."""

from typing import NamedTuple

from wavelens.engine.analyzer import Analyzer
from wavelens.engine.steps import Steps
from wavelens.ide.navigation.bindings import Bindings, Owner
from wavelens.ide.navigation.checks import variable_at
from wavelens.ide.navigation.occurrences import addresses_of, implicit_comdat_of, local_uses
from wavelens.ide.navigation.symbols import Symbol, symbol_at
from wavelens.ide.rename.checks import global_edits, local_edits, variable_edits
from wavelens.ide.rename.comments import comment_edits
from wavelens.ide.rename.errors import RenameError
from wavelens.ide.rename.respelling import LARGEST_NUMBER, definition_edits, joined, number_of
from wavelens.ir.function import Block
from wavelens.ir.module import Definition
from wavelens.ir.search import uses_of_key
from wavelens.syntax.names import STRING, canonical, spell_name
from wavelens.syntax.nodes import Kind
from wavelens.text.span import Edit, Span

# LLVM cuts longer names of values and blocks short, and then refuses the file.
_LONGEST_LOCAL_NAME = 1024
_EDITS_PER_STEP = 1000
_INTRINSIC = ("@llvm.", '@"llvm.')


class Renamable(NamedTuple):
    span: Span
    """Without the sigil."""
    text: str


def prepare_rename(analyzer: Analyzer, line: int, column: int) -> Renamable:
    if mention := variable_at(analyzer.document, line, column):
        return Renamable(mention.span, mention.variable.name)
    symbol = _symbol_to_rename(analyzer, line, column)
    span, buffer = symbol.span, analyzer.document.buffer
    if buffer.slice(span)[0] == symbol.key[0]:
        span = span._replace(column=span.column + 1)
    return Renamable(span, buffer.slice(span))


def rename(analyzer: Analyzer, line: int, column: int, typed: str) -> Steps[list[Edit]]:
    """`typed` may have the sigil and quotes, or lack them. Of comments, `; preds =` and directives change."""
    if mention := variable_at(analyzer.document, line, column):
        return variable_edits(analyzer.document, mention, typed)
    symbol = _symbol_to_rename(analyzer, line, column)
    sigil, target = symbol.key[0], symbol.target
    name = _read_name(typed, sigil)
    if sigil + name == symbol.key:
        return []
    if target is not None and not isinstance(target, Definition):
        _check_local(target, name)
        uses = local_uses(target) + (yield from addresses_of(target))
        edits = [Edit(span, f"%{name}") for span in uses]
        if isinstance(target, Block):
            edits += comment_edits(target.function, {target: name})
        edits += local_edits(target.function, symbol.key[1:], name)
        return joined([*definition_edits(target.function, {target: name}), *edits])
    return (yield from _rename_in_module(symbol, sigil + name))


def _symbol_to_rename(analyzer: Analyzer, line: int, column: int) -> Symbol:
    symbol = symbol_at(analyzer, line, column)
    if symbol is None:
        raise RenameError("There is no name here to rename.")
    if symbol.target is None:
        raise RenameError(f"{symbol.key} is not defined.")
    if symbol.is_local and symbol.facts and symbol.facts.function.prototype.is_broken:
        raise RenameError("Mend the syntax error in the function's header first.")
    return symbol


def _read_name(typed: str, sigil: str) -> str:
    """In canonical spelling, without the sigil."""
    text = typed.strip().removeprefix(sigil)
    if text in ("", '""'):
        raise RenameError("The new name is empty.")
    if text[0] in "%@!#":
        raise RenameError(
            f"This name starts with one {sigil}. To make {text[0]} part of it, put it in quotes."
        )
    if STRING.fullmatch(text) or (text.isascii() and text.isdigit() and sigil != "$"):
        name = canonical(text)
    elif text[0] == '"':
        raise RenameError("The quotes around the new name do not match.")
    else:
        name = spell_name(text)
    if "\\00" in name:
        raise RenameError("A name cannot hold a NUL character.")
    if (number_of(name) or 0) > LARGEST_NUMBER:
        raise RenameError(f"A number can be at most {LARGEST_NUMBER}.")
    return name


def _check_local(target: Owner, name: str) -> None:
    function = target.function
    if other := Bindings(function).first_named(name):
        line = function.scope.segment.start + other.span.line + 1
        raise RenameError(f"%{name} is already defined in @{function.name}, on line {line}.")
    if len(name.strip('"').encode(errors="replace")) > _LONGEST_LOCAL_NAME:
        raise RenameError(f"LLVM takes at most {_LONGEST_LOCAL_NAME} bytes for the name of a value or block.")
    if (number := number_of(name)) is None:
        return
    is_past = False
    for owner in function.named():
        is_past |= owner is target
        rival = None if owner is target else number_of(owner.name)
        if rival is not None and (rival > number) != is_past:
            side = "after" if is_past else "before"
            raise RenameError(f"Numbers must rise through a function, and %{rival} comes {side} this one.")


def _rename_in_module(symbol: Symbol, key: str) -> Steps[list[Edit]]:
    module = symbol.module
    segments = module.document.segments_of(module)
    definitions = list(module.definitions(symbol.key))
    _check_form(symbol.key, key, definitions)
    if other := module.definition(key):
        raise RenameError(f"{key} is already defined, on line {other.name_span.line + 1}.")
    # LLVM reads an undefined group as empty, so its users would silently gain these attributes.
    if key[0] == "#" and (captured := (yield from uses_of_key(module.document, key, segments))):
        raise RenameError(f"{key} is already used, on line {captured[0].line + 1}.")
    edits = [Edit(each.name_span, key) for each in definitions]
    for index, span in enumerate((yield from uses_of_key(module.document, symbol.key, segments))):
        if index % _EDITS_PER_STEP == 0:
            yield
        edits.append(Edit(span, key))
    if key[0] == "@":
        # Where several modules have the name, each keeps the directives in its own part of the file.
        is_shared = any(each.definition(symbol.key) for each in module.document.modules if each is not module)
        lines = (
            range(module.start, segments[-1].stop) if is_shared else range(len(module.document.buffer.lines))
        )
        edits += global_edits(module.document, symbol.key[1:], key[1:], lines)
    if bare := implicit_comdat_of(symbol):
        edits.append(Edit(bare, f"comdat({key if key[0] == '$' else '$' + symbol.key[1:]})"))
    return sorted(edits)


def _check_form(old: str, new: str, definitions: list[Definition]) -> None:
    was_number, is_number = old[1:].isdigit(), new[1:].isdigit()
    if old[0] == "#" and not is_number:
        raise RenameError("An attribute group has a number, not a name.")
    if old[0] == "!" and was_number and not is_number:
        raise RenameError("A metadata node has a number, not a name.")
    if old[0] == "!" and not was_number and (is_number or new[1] == '"'):
        raise RenameError("Named metadata takes letters, digits and `-$._`, and cannot start with a digit.")
    if old[0] == "@" and is_number:
        raise RenameError("Globals are numbered by their order in the file. Give this one a name.")
    if old.startswith(_INTRINSIC) and not new.startswith(_INTRINSIC):
        raise RenameError(f"{old} has its meaning from its name, which must start with `llvm.`.")
    is_declared = all(each.site.kind is Kind.DECLARE for each in definitions)
    if new.startswith(_INTRINSIC) and not old.startswith(_INTRINSIC) and not is_declared:
        raise RenameError("Names that start with `llvm.` are reserved for LLVM.")
