from wavelens.rewrite.purity import *  # noqa: F403
