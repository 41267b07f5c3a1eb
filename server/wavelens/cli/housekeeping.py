"""When a command, or one of its workers, frees memory."""

from wavelens.engine.garbage import collector


def start() -> None:
    collector.take_over()


def before_a_file() -> None:
    collector.tidy_between_files()
