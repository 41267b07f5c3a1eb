from wavelens.rewrite.rewriter import *  # noqa: F403
