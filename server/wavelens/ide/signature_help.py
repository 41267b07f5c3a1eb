from wavelens.ide.completion.signatures import *  # noqa: F403
