from wavelens.syntax.colouring import *  # noqa: F403
