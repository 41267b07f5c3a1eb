"""The commands and their flags."""

import argparse

from wavelens import __version__


def parser_of_arguments() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="wavelens", description="A language server and linter for AMDGPU LLVM IR."
    )
    parser.add_argument("--version", action="version", version=f"wavelens {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, reads_ir: bool = True) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if reads_ir:
            target = added.add_argument_group("target")
            target.add_argument(
                "--mcpu", metavar="GPU", help="such as gfx942; a function's own attribute wins"
            )
            target.add_argument("--wave-size", type=int, choices=(32, 64))
            target.add_argument(
                "--workgroup-size", metavar="X[,Y[,Z]]", help="for kernels whose IR does not fix it"
            )
            target.add_argument(
                "--llvm-version", type=int, metavar="N", help="the LLVM that will read the file"
            )
        return added

    check = command("check", "report findings, and optionally fix them")
    check.add_argument(
        "paths", nargs="*", metavar="PATH", help="IR, source files or folders (default: .), or - for stdin"
    )
    mode = check.add_mutually_exclusive_group()
    mode.add_argument("--fix", action="store_true", help="apply safe fixes in place")
    mode.add_argument("--diff", action="store_true", help="print what --fix would change")
    check.add_argument("--unsafe-fixes", action="store_true", help="apply unsafe fixes too")
    check.add_argument("--fix-tests", action="store_true", help="fix lit tests too")
    for flag, summary in (
        ("--select", "run only these rules; `all` is every rule"),
        ("--extend-select", "run these rules as well"),
        ("--ignore", "do not run these rules"),
    ):
        check.add_argument(flag, type=_names, action="extend", metavar="RULE,...", help=summary)
    check.add_argument("--format", choices=("text", "json", "sarif", "github"), default="text")
    check.add_argument(
        "--fail-on",
        choices=("error", "warning", "info"),
        default="warning",
        help="exit with 1 if a finding this severe remains (default: warning)",
    )
    check.add_argument("--no-cache", action="store_true", help="neither use nor keep earlier findings")
    _add_toolchain_flags(check, "also compile with llc, to report its errors and register spills")
    _add_build_flags(check)

    kernels = command("kernels", "list the builds of each kernel, with their registers, LDS and occupancy")
    kernels.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="folders of builds, or source files (default: Triton's cache)",
    )
    kernels.add_argument("--format", choices=("text", "json"), default="text")
    _add_builds(kernels)
    _add_source_map(kernels)

    run = command("run", "run a kernel on the CPU, and report what goes wrong")
    run.add_argument("path", metavar="FILE", help="a file, or - for stdin")
    run.add_argument("--format", choices=("text", "json"), default="text")
    run.add_argument("--function", metavar="NAME", help="needed if the file has several kernels")
    _add_launch_flags(run)
    run.add_argument("--save", metavar="FOLDER", help="write argN.npy there for each array given")
    run.add_argument(
        "--show", type=_positive, action="append", metavar="LINE", help="print that line's value in all lanes"
    )
    _add_source_map(run)

    compare = command("compare", "run two versions of a function on the CPU, and look for a difference")
    compare.add_argument(
        "before", metavar="BEFORE", help="a file, or - for stdin; alone, it defines @src and @tgt"
    )
    compare.add_argument(
        "after", nargs="?", metavar="AFTER", help="its functions are paired with BEFORE's by name"
    )
    compare.add_argument("--format", choices=("text", "json"), default="text")
    compare.add_argument("--function", metavar="NAME", help="compare this function only")
    compare.add_argument(
        "--runs", type=_positive, metavar="N", help="for each function and wave size (default: 64)"
    )

    isa = command("isa", "show the machine code, from Triton's cache or from llc")
    isa.add_argument("path", metavar="FILE", help="a file, or - for stdin")
    isa.add_argument("--format", choices=("text", "json"), default="text")
    isa.add_argument("--function", metavar="NAME", help="show this function only")
    _add_toolchain_flags(isa, "compile with llc, even if Triton's cache has the code")

    memory = command("memory", "list the memory accesses and their costs, worst first")
    memory.add_argument("path", metavar="FILE", help="a file, or - for stdin")
    memory.add_argument("--format", choices=("text", "json"), default="text")
    memory.add_argument("--function", metavar="NAME", help="show this function only")
    _add_launch_flags(memory)
    _add_source_map(memory)

    uniformity = command("uniformity", "show which values and branches are divergent")
    uniformity.add_argument("path", metavar="FILE", help="a file, or - for stdin")
    uniformity.add_argument("--format", choices=("text", "json", "dot"), default="text")
    uniformity.add_argument("--function", metavar="NAME", help="show this function only")

    passes = command("passes", "list what each pass in a dump of opt or llc changed")
    passes.add_argument("path", metavar="DUMP", help="a file, or - for stdin")
    passes.add_argument("--format", choices=("text", "json"), default="text")

    explain = command("explain", "say why a line's value is divergent or uniform, and list its findings")
    explain.add_argument("place", metavar="FILE:LINE")
    _add_toolchain_flags(explain, "also show what the line becomes, and what each of its fixes buys")
    _add_build_flags(explain)

    rule = command("rule", "list the rules, or print one rule's page", reads_ir=False)
    rule.add_argument("name", nargs="?", metavar="NAME")

    serve = command("serve", "run the language server", reads_ir=False)
    serve.add_argument(
        "--stdio", action="store_true", help="use standard input and output (the only transport)"
    )
    return parser


def _add_launch_flags(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("launch")
    group.add_argument(
        "--arg",
        action="append",
        metavar="WHICH=VALUE",
        help="WHICH: a position from 0, or a name; VALUE: a number, null, a .npy file or buffer:BYTES",
    )
    group.add_argument("--grid", metavar="X[,Y[,Z]]", help="in work-groups (default: 1)")
    group.add_argument("--group", metavar="X[,Y[,Z]]", help="run only this work-group of the grid")
    group.add_argument("--max-steps", type=_positive, metavar="N", help="for each work-group")


def _add_source_map(flags: argparse.ArgumentParser | argparse._ArgumentGroup) -> None:
    flags.add_argument(
        "--source-map", action="append", metavar="FROM=TO", help="look in TO for sources recorded in FROM"
    )


def _add_builds(flags: argparse.ArgumentParser | argparse._ArgumentGroup) -> None:
    flags.add_argument(
        "--builds", action="append", metavar="FOLDER", help="where the builds of a source file are"
    )


def _add_build_flags(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("for a Python, HIP or OpenCL file")
    _add_builds(group)
    group.add_argument("--clang", metavar="PATH", help="the hipcc or clang that --compile runs")
    group.add_argument("--clang-flags", metavar="FLAGS", help="as in --clang-flags='-Iinclude -DTILE=32'")


def _add_toolchain_flags(command: argparse.ArgumentParser, compile_summary: str) -> None:
    group = command.add_argument_group("sources and llc")
    _add_source_map(group)
    group.add_argument("--compile", action="store_true", help=compile_summary)
    group.add_argument("--llc", metavar="PATH", help="the llc to run (default: llc or llc-N on PATH)")
    group.add_argument(
        "--llc-timeout", type=_positive, metavar="SECONDS", help="for each file (default: 120)"
    )
    group.add_argument("--llc-memory", type=_positive, metavar="MB", help="for each run (default: 4096)")


def _positive(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text) > 0):
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]
