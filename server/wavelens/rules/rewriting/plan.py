from wavelens.rewrite.plan import *  # noqa: F403
