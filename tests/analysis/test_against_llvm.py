"""Compares verdicts with those of `opt -passes='print<uniformity>'`."""

import re
from collections import Counter

from tests.analysis.any_graph import random_functions
from tests.analysis.differences import kind_of_difference
from tests.analysis.llvm_verdicts import llvm_divergent, llvm_reports, verdict_subjects
from tests.analysis.snippets import all_facts
from tests.wave_model.random_cfg import random_module
from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.uniformity.verdicts import Uniformity

_CPU = re.compile(r"(?:-mcpu=|\.)(gfx[0-9a-f]+)\b")
_OTHER_TRIPLE = re.compile(r'^target triple = "(?!amdg|r600)', re.MULTILINE)


def is_for_amdgpu(place, text):
    """LLVM's own tests say so by their folder or their text. The other producers target nothing else."""
    if place.parts[0].startswith("llvm"):
        return "AMDGPU" in place.parts or "amdgcn" in text
    return not _OTHER_TRIPLE.search(text)


def compared(llvm, text, cpu="gfx900"):
    """For each function: its facts, what has a verdict, and what of that LLVM and wavelens call divergent."""
    reports = llvm_reports(llvm, text, cpu)
    for facts, report in zip(all_facts(text, cpu), reports, strict=True) if reports else ():
        subjects = set(verdict_subjects(facts.function))
        ours = set(filter(facts.get(Uniformity).is_divergent, subjects))
        yield facts, subjects, llvm_divergent(facts.function, report) & subjects, ours


def test_the_corpus_agrees_but_for_known_kinds(llvm, corpus, capsys):
    verdicts, differing, kinds = Counter(), Counter(), Counter()
    files, faults = set(), []
    for path in corpus.files():
        place, text = path.relative_to(corpus.root), corpus.read(path)
        if not is_for_amdgpu(place, text):
            continue
        cpu = _CPU.search(f"{path.name} {text}")
        for facts, subjects, theirs, ours in compared(llvm, text, cpu[1] if cpu else "gfx900"):
            files.add(place)
            verdicts[place.parts[0]] += len(subjects)
            differing[place.parts[0]] += len(ours ^ theirs)
            where = f"{place} @{facts.function.name}"
            faults += [f"{where}: only LLVM calls {value} divergent" for value in theirs - ours]
            for value in ours - theirs:
                kinds[kind := kind_of_difference(facts, value, theirs)] += 1
                faults += [f"{where}: no known kind explains {value}"] * (kind is None)
    agreement = 1 - differing.total() / verdicts.total()
    with capsys.disabled():
        print(f"\n{agreement:.3%} of {verdicts.total()} verdicts in {len(files)} files agree with LLVM")
        print(
            *(f"  {folder}: {differing[folder]} of {verdicts[folder]} differ" for folder in verdicts),
            sep="\n",
        )
        print(*(f"  {count} {kind}" for kind, count in kinds.most_common()), sep="\n")
    assert not faults
    assert agreement >= 0.995


def test_what_llvm_calls_divergent_is_so_in_random_reducible_graphs(llvm):
    count = 0
    for text in (random_module(range(100)), random_functions(range(400))):
        for facts, _, theirs, ours in compared(llvm, text):
            if all(cycle.is_reducible for cycle in facts.get(Cycles)):
                assert theirs <= ours, facts.function.name
                count += 1
    assert count > 300


def test_graphs_without_cycles_agree_exactly(llvm):
    count = 0
    for facts, _, theirs, ours in compared(llvm, random_functions(range(400, 800))):
        if not facts.get(Cycles).all:
            assert theirs == ours, facts.function.name
            count += 1
    assert count > 100
