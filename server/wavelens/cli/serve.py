"""`wavelens serve`."""

from argparse import Namespace

from wavelens.lsp.main import serve


def run(_: Namespace) -> int:
    return serve()
