"""Turns plans for one function into text edits."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from wavelens.ir.function import Block, Function
from wavelens.ir.instructions import Instruction
from wavelens.ir.module import Module
from wavelens.rewrite.layout import Layout
from wavelens.rewrite.plan import FRESH_NAME, Declaration, Plan, Splice, spliced
from wavelens.rewrite.purity import is_removable
from wavelens.syntax.names import canonical
from wavelens.syntax.nodes import Role
from wavelens.syntax.splitter import Placed
from wavelens.syntax.statement import Statement
from wavelens.text.buffer import narrowed_edit
from wavelens.text.span import Edit


def edits_of(plan: Plan) -> list[Edit]:
    """All the edits of one fix, at their places in the document."""
    return [*function_edits([plan]), *declaration_edits(plan.function.scope.module, plan.declarations)]


def independent(plans: Iterable[Plan]) -> list[Plan]:
    """The plans that can be applied together, taken in order: none changes what another changes or names."""
    chosen: list[Plan] = []
    changed: set[object] = set()
    relied_on: set[object] = set()
    for plan in plans:
        # A plain edit could clash with anything on its line, or with the uses that others update there.
        if chosen and bool(plan.text_edits) != bool(chosen[0].text_edits):
            continue
        changes = {*plan.changed, *(edit.span.line for edit in plan.text_edits)}
        needs = plan.relied_on
        if changed.isdisjoint(changes) and changed.isdisjoint(needs) and relied_on.isdisjoint(changes):
            chosen.append(plan)
            changed |= changes
            relied_on |= needs
    return chosen


def function_edits(plans: Sequence[Plan]) -> list[Edit]:
    """The edits of independent plans for one function, without declarations."""
    function = plans[0].function
    edits = [*_Lowering(function, plans).edits(), *(edit for plan in plans for edit in plan.text_edits)]
    return [edit.shifted(function.scope.segment.start) for edit in edits]


def declaration_edits(module: Module, declarations: dict[str, Declaration]) -> Iterator[Edit]:
    following: dict[str, list[str]] = {}
    for name, declaration in declarations.items():
        if name != declaration.beside:
            following.setdefault(declaration.beside, []).append(declaration.text)
    buffer = module.document.buffer
    for name in dict.fromkeys(declaration.beside for declaration in declarations.values()):
        if old := module.definition(f"@{name}"):
            line = old.segment.start + old.line
            layout = Layout(buffer.lines, buffer.line_end(line))
            texts = following.get(name, [])
            if own := declarations.get(name):
                text = own.text or (texts.pop(0) if texts else "")
                yield Edit(old.document_span, text) if text else layout.remove(line, old.statement)
            if texts:
                yield layout.insert_after(line, old.statement, texts)


class _Lowering:
    def __init__(self, function: Function, plans: Sequence[Plan]) -> None:
        self._function = function
        document = function.scope.module.document
        self._parser = document.parser
        self._layout = Layout(
            function.scope.segment.lines, document.buffer.line_end(function.scope.segment.start)
        )
        self._taken: set[str] = set()
        self._suffixes: Counter[str] = Counter()
        self._erased: set[Instruction] = set()
        self._revalued: set[Instruction] = set()
        self._replacements: dict[str, str] = {}
        self._rewritten: dict[Instruction, Statement] = {}
        self._inserted: dict[Instruction, list[Statement]] = {}
        for plan in plans:
            self._take(plan)
        self._erase_dead_code()

    def edits(self) -> Iterator[Edit]:
        gone = {each.name for each in (*self._erased, *self._revalued) if each.name}
        now_explicit = list(self._would_be_renumbered())
        prefixes = {
            (each.line, each.statement): each for each in now_explicit if isinstance(each, Instruction)
        }
        references = self._function.references if gone else {}
        affected: dict[Placed, Statement] = {(line, old): old for line, old in prefixes}
        affected |= {(line, old): old for name in gone for line, old, _ in references.get(name, ())}
        affected |= {(each.line, each.statement): new for each, new in self._rewritten.items()}
        for block in now_explicit:
            if isinstance(block, Block):
                yield self._layout.insert_before(
                    *self._first_statement(block), [f"{block.name}:"], indent=False
                )
        for anchor, statements in self._inserted.items():
            texts = [spliced(each.text, self._updated_uses(each, gone)) for each in statements]
            yield self._layout.insert_before(anchor.line, anchor.statement, texts)
        for instruction in sorted(self._erased, key=lambda each: each.index):
            affected.pop((instruction.line, instruction.statement), None)
            yield self._layout.remove(instruction.line, instruction.statement)
        for (line, old), new in affected.items():
            splices = self._updated_uses(new, gone)
            if numbered := prefixes.get((line, old)):
                start = new.offset(new.node.start)
                splices.append(Splice(start, start, f"{numbered.text} = "))
            if (text := spliced(new.text, splices)) != old.text:
                yield narrowed_edit(line, old.column, old.text, text)

    def _take(self, plan: Plan) -> None:
        names = [self._fresh(stem) for stem in plan.stems]
        named = partial(FRESH_NAME.sub, lambda match: names[int(match[1])])
        self._erased |= plan.erased
        self._revalued |= plan.revalued
        self._replacements |= {old.name: named(text) for old, text in plan.replacements.items() if old.name}
        for instruction, splices in plan.splices.items():
            self._rewritten[instruction] = self._parse(named(spliced(instruction.statement.text, splices)))
        for anchor, texts in plan.insertions.items():
            self._inserted.setdefault(anchor, []).extend(self._parse(named(text)) for text in texts)

    def _fresh(self, stem: str) -> str:
        name = stem
        while name in self._taken or name in self._function.values or name in self._function.blocks_by_name:
            self._suffixes[stem] += 1
            name = f"{stem}.{self._suffixes[stem]}"
        self._taken.add(name)
        return name

    def _parse(self, text: str) -> Statement:
        statement = self._parser.parse(text)
        if statement is None:
            raise ValueError(f"a fix wrote a statement that does not parse: {text.strip()}")
        return statement

    def _final_text(self, name: str) -> str:
        """What a use of that name becomes."""
        text = f"%{name}"
        for _ in range(len(self._replacements)):
            following = self._replacements.get(canonical(text[1:])) if text[0] == "%" else None
            if following is None:
                break
            text = following
        return text

    def _final_values(self, names: Iterable[str]) -> Iterator[Instruction]:
        for text in map(self._final_text, names):
            value = self._function.values.get(canonical(text[1:])) if text[0] == "%" else None
            if isinstance(value, Instruction):
                yield value

    def _erase_dead_code(self) -> None:
        gained: Counter[Instruction] = Counter()
        for name in self._replacements:
            for successor in self._final_values([name]):
                gained[successor] += len(self._function.values[name].users)
        kept = [new for each, new in self._rewritten.items() if each not in self._erased]
        for statement in (*kept, *(each for statements in self._inserted.values() for each in statements)):
            gained.update(self._final_values(statement.reads))
        released = [each.statement for each in {*self._erased, *self._rewritten}]
        while released:
            for value in self._final_values(released.pop().reads):
                gained[value] -= 1
                if (
                    len(value.users) + gained[value] == 0
                    and value not in self._erased
                    and is_removable(value)
                ):
                    self._erased.add(value)
                    released.append(self._rewritten.get(value, value.statement))

    def _updated_uses(self, statement: Statement, gone: set[str]) -> list[Splice]:
        splices = []
        for mention in statement.node.mentions:
            if (
                mention.role in (Role.VALUE, Role.DEBUG_VALUE)
                and (name := statement.name_of(mention)) in gone
            ):
                text = self._final_text(name)
                final = next(self._final_values([name]), None)
                if (
                    mention.role is Role.DEBUG_VALUE
                    and final
                    and self._is_lost_to_debugger(final, mention.type)
                ):
                    text = "poison"
                if text != f"%{name}":
                    splices.append(Splice(*statement.offsets(mention), text))
        return splices

    def _is_lost_to_debugger(self, value: Instruction, described: object) -> bool:
        """A retyped value still serves a record that named its replaced user, which had the new type."""
        is_retyped_to_fit = value in self._rewritten and self._rewritten[value].shape.type is described
        return value in self._erased or (
            value in self._revalued and (described is value.type or not is_retyped_to_fit)
        )

    def _would_be_renumbered(self) -> Iterator[Instruction | Block]:
        """Implicit numbers count on from the last one, so the first after a new gap must be written out."""
        if not any(each.name and each.name.isdigit() for each in self._erased):
            return
        after_gap = False
        for each in self._function.named():
            if not (each.name or "").isdigit():
                continue
            if each in self._erased:
                after_gap = True
            elif after_gap:
                after_gap = False
                if (isinstance(each, Block) and each.label is None) or (
                    isinstance(each, Instruction) and each.statement.name is None
                ):
                    yield each

    def _first_statement(self, block: Block) -> Placed:
        """It may be a debug record, which is not among the block's instructions."""
        before = self._function.blocks[block.index - 1].instructions[-1]
        body = self._function.source.body
        position = (before.line, before.statement.column)
        return body[bisect_right(body, position, key=lambda placed: (placed[0], placed[1].column))]
