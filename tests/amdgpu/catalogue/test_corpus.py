"""The catalogue finds no fault with real files."""

import re

from wavelens.amdgpu.catalogue import check_call, lookup
from wavelens.amdgpu.catalogue.type_text import fields
from wavelens.amdgpu.intrinsics import base_name
from wavelens.amdgpu.processors import find_processor

TYPE = r"\{[^}]*\}|<[^>]*>|\[[^\]]*\]|%[\w.]+|ptr(?: addrspace\(\d+\))?|\w+|\.\.\."
DECLARATION = re.compile(rf"^declare .*?({TYPE}) @(llvm\.amdgcn\.[\w.]+)\((.*)\)[^)]*$", re.MULTILINE)


def test_every_declaration_in_a_valid_file_fits(corpus):
    checked = 0
    for path in corpus.accepted() + corpus.triton():
        text = re.sub(r";.*", "", corpus.read(path)).replace("addrspace (", "addrspace(")
        for result, name, parameters in DECLARATION.findall(text):
            base = base_name(name)
            if base and text.count(f"@{name}(") > 1:
                types = [re.match(TYPE, each)[0] for each in fields(f"{{{parameters}}}") if each != "..."]
                assert check_call(base, result, types) is None, (path, name)
                checked += 1
    assert checked


def test_compiler_output_calls_only_what_its_processor_has(corpus):
    verdicts = {}
    for path in corpus.triton() + corpus.files("clang-22"):
        processor = find_processor(path.name.split(".")[1])
        for name in re.findall(r"call .*@(llvm\.amdgcn\.[\w.]+)\(", corpus.read(path)):
            verdicts[name, processor] = lookup(base_name(name)).is_available_on(processor)
    assert True in verdicts.values()
    assert [key for key, verdict in verdicts.items() if verdict is False] == []
