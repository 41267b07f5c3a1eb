from wavelens.syntax.colouring import *  # noqa: F403
from wavelens.syntax.token_runs import Token as Token
