from wavelens.rewrite.lowering import *  # noqa: F403
