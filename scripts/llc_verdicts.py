"""Asks llc whether it compiles a module, and keeps the answer on disk, since sweeps ask again and again."""

import hashlib
import json
import os
import signal
import sqlite3
import subprocess
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

LLC = "llc-22"
DEFAULT_CACHE = Path(tempfile.gettempdir(), "wavelens-llc-verdicts.sqlite")
_MOST_BYTES = 4 << 30
_KEPT_CHARACTERS = 20_000


class Verdict(NamedTuple):
    compiles: bool | None
    """None if llc ran out of time. It loops for ever on a few inputs."""
    complaint: str


class AnswerCache:
    """Answers by their question. Those of another build of LLVM are not found."""

    def __init__(self, path: Path = DEFAULT_CACHE) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._database = sqlite3.connect(path, isolation_level=None, timeout=60)
        self._database.execute("pragma synchronous = off")
        self._database.execute("create table if not exists verdicts (key primary key, verdict)")
        self._version = subprocess.run([LLC, "--version"], capture_output=True, text=True, check=True).stdout

    def get(self, *question: object) -> Any:
        query = "select verdict from verdicts where key = ?"
        row = self._database.execute(query, [self._key(question)]).fetchone()
        return json.loads(row[0]) if row else None

    def put(self, answer: object, *question: object) -> None:
        row = [self._key(question), json.dumps(answer)]
        self._database.execute("insert or replace into verdicts values (?, ?)", row)

    def _key(self, question: tuple[object, ...]) -> str:
        return hashlib.sha256(repr((self._version, *question)).encode()).hexdigest()


def ask_llc(text: str, flags: list[str], answers: AnswerCache) -> Verdict:
    if known := answers.get(flags, text):
        return Verdict(*known)
    result = run_llc(text, ["-o", os.devnull, *flags])
    is_killed = result.returncode == -signal.SIGKILL
    complaint = result.stderr.decode(errors="replace")[:_KEPT_CHARACTERS]
    verdict = Verdict(None if is_killed else result.returncode == 0, complaint)
    answers.put(verdict, flags, text)
    return verdict


def run_llc(text: str, flags: list[str], cpu_seconds: int = 20) -> subprocess.CompletedProcess[bytes]:
    """The limit is on CPU time, so that a busy machine gives the same verdicts as an idle one."""
    limits = ["prlimit", f"--cpu={cpu_seconds}", f"--as={_MOST_BYTES}", "--core=0"]
    command = [*limits, LLC, "-disable-symbolication", *flags]
    return subprocess.run(
        command, input=text.encode(errors="surrogateescape"), capture_output=True, check=False
    )
