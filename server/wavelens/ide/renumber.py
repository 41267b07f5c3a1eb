from wavelens.ide.rename.renumbering import *  # noqa: F403
