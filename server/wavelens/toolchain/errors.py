"""Why there is no compiled code to show."""

from enum import Enum


class Remedy(Enum):
    """What the user can change. A terminal names a flag for it, and an editor names a setting."""

    CHOOSE_GPU = "gpu"
    NAME_LLC = "llc.path"
    MORE_TIME = "llc.timeoutSeconds"
    MORE_MEMORY = "llc.memoryMegabytes"
    NAME_CLANG = "clang.path"
    GIVE_CLANG_FLAGS = "clang.flags"
    NAME_UPDATE_SCRIPTS = "llc.updateScripts"


_IN_A_TERMINAL = {
    Remedy.CHOOSE_GPU: "choose one with --mcpu or `; wavelens: mcpu=GPU`",
    Remedy.NAME_LLC: "name the llc to use with --llc",
    Remedy.MORE_TIME: "allow it longer with --llc-timeout",
    Remedy.MORE_MEMORY: "allow it more with --llc-memory",
    Remedy.NAME_CLANG: "name the hipcc or clang to use with --clang",
    Remedy.GIVE_CLANG_FLAGS: "give the flags that the file needs with --clang-flags",
    Remedy.NAME_UPDATE_SCRIPTS: "name LLVM's utils folder in the editor's setting llc.updateScripts",
}


class ToolchainError(Exception):
    """`problem` names no flag or setting. As a string, the error also says what to do in a terminal."""

    def __init__(self, problem: str, remedy: Remedy | None = None) -> None:
        super().__init__(problem, remedy)
        self.problem = problem
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.problem}; {_IN_A_TERMINAL[self.remedy]}" if self.remedy else self.problem
