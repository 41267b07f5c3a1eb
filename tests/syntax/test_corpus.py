import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

from tests.support.ir import functions_of, syntax_errors
from wavelens.syntax.names import canonical

LOCAL = re.compile(r'%([-\w.$]+|"[^"]*")|"[^"]*"')
STATEMENT = re.compile(r'  (?:%([-\w.$]+|"[^"]*") = )?(?:\w*tail )?([a-z_]+)(.*)', re.DOTALL)


def test_valid_files_have_no_syntax_errors(corpus):
    errors = {
        path.name: syntax_errors(corpus.read(path))[:1] for path in {*corpus.accepted(), *corpus.triton()}
    }
    assert {name: first for name, first in errors.items() if first} == {}


def printed_by_llvm(path):
    bitcode = subprocess.run(["llvm-as-22", "-o", "-", path], capture_output=True, check=True).stdout
    return subprocess.run(["llvm-dis-22"], input=bitcode, capture_output=True, check=False).stdout.decode(
        "latin-1"
    )


def functions_in_print(text):
    """Reads llvm-dis's regular layout with no help from wavelens: name -> (rows, the body's text)."""
    found = {}
    for name, body in re.findall(r'(?ms)^define [^@]*@([-\w.$]+|"[^"]*")[^\n]*\n(.*?)^}', text):
        rows = []
        for statement in re.split(r"\n(?=  [%a-z]|\S)", re.sub(r"(?m)^ +#dbg_.*\n", "", body).strip("\n")):
            if match := STATEMENT.fullmatch(statement):
                rest = re.sub(r"blockaddress\([^)]*\)", "", match[3])
                rows.append((match[2], match[1], list(filter(None, LOCAL.findall(rest)))))
            elif statement:
                rows.append(("label", re.match(r'"[^"]*"|[^:]*', statement)[0], []))
        found[name] = rows, body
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
            if not getattr(each, "callee_name", None) or not each.callee_name.startswith("llvm.dbg."):
                yield each.opcode, printed(each.name), operands(each)


def was_upgraded(function, body):
    """Whether LLVM changed a call to an intrinsic, beyond its type suffix, or dropped a typed pointer."""
    stems = {re.sub(r"(\.([a-z]{1,2}\d\w*|ptr|))+$", "", call.callee_name or "") for call in function.calls}
    return any(
        stem.startswith("llvm.") and f"@{stem}" not in body and "llvm.dbg" not in stem for stem in stems
    )


def test_structure_agrees_with_llvm(corpus):
    paths = corpus.accepted()
    agreed, upgraded, differing = 0, 0, []
    with ThreadPoolExecutor(2) as pool:
        for path, text in zip(paths, pool.map(printed_by_llvm, paths), strict=True):
            expected = functions_in_print(text)
            source = corpus.read(path)
            functions = functions_of(source)
            types = set(re.findall(r'(?m)^\s*%([-\w.$]+|"[^"]*")\s*=\s*type\b', source + text))
            assert len(functions) == len(expected) or not text, path
            for function, (name, (rows, body)) in zip(
                functions, by_source_order(functions, expected), strict=False
            ):
                if without(types, rows_of(function)) == without(types, rows):
                    agreed += 1
                elif was_upgraded(function, body):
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


def without(types, rows):
    return [(opcode, name, [each for each in used if each not in types]) for opcode, name, used in rows]
