from wavelens.ir.splices import Splice as Splice
from wavelens.ir.splices import spliced as spliced
from wavelens.rewrite.plan import *  # noqa: F403
