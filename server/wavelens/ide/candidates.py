from wavelens.ide.completion.candidates import *  # noqa: F403
