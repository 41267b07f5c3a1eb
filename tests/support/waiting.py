"""Waits on a condition, with a limit that a busy machine will not reach."""

import time

PATIENCE_SECONDS = 90


def wait_for(condition, pause=time.sleep):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{condition.__qualname__} still gives {value!r}")
        pause(0.1)
    return value
