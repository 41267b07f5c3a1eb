import re

from tests.support.ir import document_of, functions_of, syntax_errors
from wavelens.syntax import types
from wavelens.syntax.names import canonical
from wavelens.syntax.nodes import Kind

LOCAL = re.compile(r'%([-\w.$]+|"[^"]*")|"[^"]*"')
STATEMENT = re.compile(r'  (?:%([-\w.$]+|"[^"]*") = )?(?:\w*tail )?([a-z_]+)(.*)', re.DOTALL)


def test_valid_files_have_no_syntax_errors(corpus):
    errors = {
        path.name: syntax_errors(corpus.read(path))[:1] for path in {*corpus.accepted(), *corpus.triton()}
    }
    assert {name: first for name, first in errors.items() if first} == {}


def functions_in_print(text):
    """Reads llvm-dis's regular layout with no help from wavelens: each function's rows, by name."""
    found = {}
    for name, body in re.findall(r'(?ms)^define [^@]*@([-\w.$]+|"[^"]*")[^\n]*\n(.*?)^}', text):
        rows = []
        for statement in re.split(r"\n(?=  [%a-z]|\S)", re.sub(r"(?m)^ +#dbg_.*\n", "", body).strip("\n")):
            if match := STATEMENT.fullmatch(statement):
                rest = re.sub(r"blockaddress\([^)]*\)", "", match[3])
                rows.append((match[2], match[1], list(filter(None, LOCAL.findall(rest)))))
            elif statement:
                rows.append(("label", re.match(r'"[^"]*"|[^:]*', statement)[0], []))
        found[name] = rows
    return found


def rows_of(function):
    """LLVM closes gaps in the numbering when it prints."""
    numbered = (each.name for each in function.named() if each.name.isdigit())
    closed = {name: str(number) for number, name in enumerate(numbered)}

    def printed(name):
        return name and re.sub(r"[^\0-\x7f]+", escaped, closed.get(name, name))

    def escaped(match):
        return "".join(f"\\{byte:02X}" for byte in match[0].encode())

    def operands(instruction):
        statement = instruction.statement
        values = [each.value for each in instruction.operands]
        assert [each for each in values if each in instruction.inputs] == [
            each for each in instruction.inputs if each in values
        ]
        assert all(instruction in each.users for each in instruction.inputs)
        mentions = (each for each in statement.node.mentions if each.role.name != "FOREIGN_BLOCK")
        return [printed(statement.name_of(each)) for each in mentions if statement.key_of(each)[0] == "%"]

    for block in function.blocks:
        if block.index or not block.name.isdigit():
            yield "label", printed(block.name), []
        for each in block.instructions:
            if not is_debug_call(each):
                yield each.opcode, printed(each.name), operands(each)


def was_upgraded(function, text):
    """Whether it calls an intrinsic that LLVM's print no longer declares with that name and those types."""

    def stem(name):
        return re.sub(r"(\.([a-z]{1,2}\d\w*|ptr|))+$", "", name)

    document = document_of(text)
    headers = (each for segment in document.segments for _, each in document.outline(segment).top_level)
    declared = {(stem(each.name), each.shape.type) for each in headers if each.shape.kind is Kind.DECLARE}
    return any(
        (stem(call.callee_name), types.function(call.type, [each.type for each in call.arguments]))
        not in declared
        for call in function.calls
        if (call.callee_name or "").startswith("llvm.") and not is_debug_call(call)
    )


def is_debug_call(instruction):
    """LLVM prints these as records."""
    return re.match(
        r"llvm\.dbg\.(value|declare|label|assign|addr)", getattr(instruction, "callee_name", None) or ""
    )


def test_structure_agrees_with_llvm(corpus):
    agreed, upgraded, differing = 0, 0, []
    for path, text in corpus.printed_by_llvm():
        expected = functions_in_print(text)
        source = corpus.read(path)
        functions = functions_of(source)
        named_types = set(re.findall(r'(?m)^\s*%([-\w.$]+|"[^"]*")\s*=\s*type\b', source + text))
        assert len(functions) == len(expected) or not text, path
        for function, (name, rows) in zip(functions, by_source_order(functions, expected), strict=False):
            if without(named_types, rows_of(function)) == without(named_types, rows):
                agreed += 1
            elif was_upgraded(function, text):
                upgraded += 1
            else:
                differing.append(f"{path.name}: {name}")
    assert differing == []
    assert upgraded < agreed / 50


def by_source_order(functions, printed):
    """Named functions pair up by name, and numbered ones by their order."""
    by_name = {canonical(name): (name, found) for name, found in printed.items()}
    numbered = iter([each for name, each in by_name.items() if name.isdigit() or name == '""'])
    for function in functions if printed else ():
        yield next(numbered) if function.name.isdigit() or function.name == '""' else by_name[function.name]


def without(named_types, rows):
    return [(opcode, name, [each for each in used if each not in named_types]) for opcode, name, used in rows]
