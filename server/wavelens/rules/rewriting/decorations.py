from wavelens.rewrite.decorations import *  # noqa: F403
