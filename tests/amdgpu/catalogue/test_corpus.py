"""The catalogue finds no fault with real files."""

import re

from tests.support.ir import function_of
from wavelens.amdgpu.catalogue import check_call, lookup
from wavelens.amdgpu.intrinsics import base_name
from wavelens.amdgpu.processors import find_processor


def test_every_declaration_in_a_valid_file_fits(corpus):
    checked = 0
    for path in corpus.accepted() + corpus.triton():
        text = re.sub(r";.*", "", corpus.read(path))
        lines = re.findall(r"(?m)^declare .*@llvm\.amdgcn\..*\).*", text)
        scope = function_of("\n".join([*lines, "define void @f() {\nret void\n}"])).scope if lines else None
        for name in re.findall(r"@(llvm\.amdgcn\.[\w.]+)\(", "\n".join(lines)):
            base, prototype = base_name(name), scope.prototype(name)
            if base and prototype and text.count(f"@{name}(") > 1:
                assert check_call(base, prototype.type.result, prototype.type.parameters) is None, (
                    path,
                    name,
                )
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
