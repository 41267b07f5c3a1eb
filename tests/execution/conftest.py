from tests.cli.conftest import wavelens

__all__ = ["wavelens"]
