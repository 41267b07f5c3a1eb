"""A function and all that it calls, prepared for any number of runs."""

from collections.abc import Callable

from wavelens.amdgpu.target import Target
from wavelens.analysis.facts import Facts
from wavelens.ir.function import Function
from wavelens.ir.scope import Scope
from wavelens.machine.code import Code
from wavelens.machine.endings import not_modelled
from wavelens.machine.symbols import Symbols
from wavelens.semantics.arrays.meanings import Meanings


class Program:
    """It holds IR, so it must not outlive an edit."""

    def __init__(self, facts: Facts, meanings_of: Callable[[Function, Target], Meanings] = Meanings) -> None:
        self.facts = facts
        self._meanings_of = meanings_of
        self.meanings = meanings_of(facts.function, facts.target)
        self.symbols = Symbols(facts.function.scope, facts.target, self.meanings)
        self._codes: dict[str, Code] = {}

    @property
    def functions(self) -> list[Function]:
        """Those that a run has entered so far, the launched one first."""
        return [code.function for code in self._codes.values()]

    def code_of(self, name: str) -> Code:
        if name not in self._codes:
            if name == self.facts.function.name:
                self._codes[name] = Code(self.facts, self.symbols, self.meanings)
            else:
                facts = Facts(self._link(name), self.facts.target, self.facts.llvm_version)
                self._codes[name] = Code(facts, self.symbols, self._meanings_of(facts.function, facts.target))
        return self._codes[name]

    def _link(self, name: str) -> Function:
        scope = self.facts.function.scope
        definition = scope.definition(f"@{name}")
        if definition:
            for source in scope.module.document.outline(definition.segment).functions:
                if source.name == name:
                    return Function(source, Scope(scope.module, definition.segment))
        raise not_modelled(f"`@{name}`, which this module does not define")
