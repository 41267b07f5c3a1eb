"""Turns plans for one function into text edits."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from wavelens.analysis.purity import is_removable
from wavelens.ir.drafts import Draft, overwrite
from wavelens.ir.function import Block, Function
from wavelens.ir.instructions import Instruction
from wavelens.ir.module import Module
from wavelens.ir.sites import Reference, Site
from wavelens.ir.splices import spliced
from wavelens.rewrite.layout import layout_of
from wavelens.rewrite.plan import FRESH_NAME, Declaration, Plan
from wavelens.syntax.names import canonical
from wavelens.syntax.nodes import Role
from wavelens.text.span import Edit, SegmentEdit


def edits_of(plan: Plan) -> list[Edit]:
    """All the edits of one fix, at their places in the document."""
    return [*function_edits([plan]), *declaration_edits(plan.scope.module, plan.declarations)]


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
    """The edits of independent plans for one place, without declarations."""
    place = plans[0].place
    lowered = _Lowering(place, plans).edits() if isinstance(place, Function) else ()
    edits = [*lowered, *(edit for plan in plans for edit in plan.text_edits)]
    return [edit.shifted(plans[0].scope.segment.start) for edit in edits]


def declaration_edits(module: Module, declarations: dict[str, Declaration]) -> Iterator[Edit]:
    following: dict[str, list[str]] = {}
    for name, declaration in declarations.items():
        if name != declaration.beside:
            following.setdefault(declaration.beside, []).append(declaration.text)
    for name in dict.fromkeys(declaration.beside for declaration in declarations.values()):
        if old := module.definition(f"@{name}"):
            layout, span = layout_of(module.document, old.segment), old.site.span
            texts = following.get(name, [])
            if own := declarations.get(name):
                text = own.text or (texts.pop(0) if texts else "")
                yield (SegmentEdit(span, text) if text else layout.remove(span)).shifted(old.segment.start)
            if texts:
                functions = module.document.outline(old.segment).functions
                if whole := next((each.span for each in functions if each.header_span == span), None):
                    span, texts = whole, ["", *texts]
                yield layout.insert_after(span, texts).shifted(old.segment.start)


class _Lowering:
    """Gathers what the plans ask for, adds the code that they leave unused, and then writes the edits."""

    def __init__(self, function: Function, plans: Sequence[Plan]) -> None:
        self._function = function
        self._document = function.scope.module.document
        self._layout = layout_of(self._document, function.scope.segment)
        self._taken: set[str] = set()
        self._suffixes: Counter[str] = Counter()
        self._erased: set[Instruction] = set()
        self._revalued: set[Instruction] = set()
        self._replacements: dict[str, str] = {}
        self._rewritten: dict[Instruction, Draft] = {}
        self._inserted: dict[Instruction, list[Draft]] = {}
        for plan in plans:
            self._take(plan)
        self._erase_dead_code()

    def edits(self) -> Iterator[SegmentEdit]:
        gone = {each.name for each in (*self._erased, *self._revalued) if each.name}
        replace = partial(self._updated_use, gone)
        now_explicit = list(self._would_be_renumbered())
        numbers = {each.site: each.name for each in now_explicit if isinstance(each, Instruction)}
        references = self._function.references if gone else {}
        affected: dict[Site, Draft] = {site: Draft(site) for site in numbers}
        affected |= {use.site: Draft(use.site) for name in gone for use in references.get(name, ())}
        affected |= {each.site: new for each, new in self._rewritten.items()}
        for block in now_explicit:
            if isinstance(block, Block):
                yield self._layout.insert_before(block.start, [f"{block.name}:"], indent=False)
        for anchor, drafts in self._inserted.items():
            yield self._layout.insert_before(anchor.site.span, [each.text(replace) for each in drafts])
        for instruction in sorted(self._erased, key=lambda each: each.index):
            affected.pop(instruction.site, None)
            yield self._layout.remove(instruction.site.span)
        for site, draft in affected.items():
            yield from overwrite(site, draft.text(replace, numbers.get(site)))

    def _take(self, plan: Plan) -> None:
        names = [self._fresh(stem) for stem in plan.stems]
        named = partial(FRESH_NAME.sub, lambda match: names[int(match[1])])
        parse = partial(Draft.parse, self._document)
        self._erased |= plan.erased
        self._revalued |= plan.revalued
        self._replacements |= {old.name: named(text) for old, text in plan.replacements.items() if old.name}
        for instruction, splices in plan.splices.items():
            self._rewritten[instruction] = parse(named(spliced(instruction.source_text, splices)))
        for anchor, texts in plan.insertions.items():
            self._inserted.setdefault(anchor, []).extend(parse(named(text)) for text in texts)

    def _fresh(self, stem: str) -> str:
        name = stem
        while name in self._taken or name in self._function.values or name in self._function.blocks_by_name:
            self._suffixes[stem] += 1
            name = f"{stem}.{self._suffixes[stem]}"
        self._taken.add(name)
        return name

    def _final_text(self, name: str) -> str:
        """What a use of that name becomes, following replacements that are replaced in turn."""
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
        """Counts the uses that each value gains and loses, and erases those that are left with none."""
        gained: Counter[Instruction] = Counter()
        for name in self._replacements:
            for successor in self._final_values([name]):
                gained[successor] += len(self._function.values[name].users)
        kept = [new for each, new in self._rewritten.items() if each not in self._erased]
        for draft in (*kept, *(each for drafts in self._inserted.values() for each in drafts)):
            gained.update(self._final_values(draft.input_names))
        released = [each.input_names for each in {*self._erased, *self._rewritten}]
        while released:
            for value in self._final_values(released.pop()):
                gained[value] -= 1
                if (
                    len(value.users) + gained[value] == 0
                    and value not in self._erased
                    and is_removable(value)
                ):
                    self._erased.add(value)
                    released.append(self._rewritten.get(value, value).input_names)

    def _updated_use(self, gone: set[str], use: Reference) -> str | None:
        if use.name not in gone:
            return None
        final = next(self._final_values([use.name]), None)
        if use.role is Role.DEBUG_VALUE and final and self._is_lost_to_debugger(final, use.type):
            return "poison"
        text = self._final_text(use.name)
        return None if text == use.key else text

    def _is_lost_to_debugger(self, value: Instruction, described: object) -> bool:
        """Whether a debug record that describes a value of that type can no longer name this one.

        A changed value is lost, with one exception. When a load is narrowed so that it replaces the
        `extractelement` that used it, the record of that `extractelement` can name the load.
        """
        is_retyped_to_fit = value in self._rewritten and self._rewritten[value].type is described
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
                    isinstance(each, Instruction) and each.name_span is None
                ):
                    yield each
