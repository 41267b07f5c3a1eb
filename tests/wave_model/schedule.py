"""An order of blocks that gives maximal reconvergence.

The wave always runs the earliest block at which a lane waits. The order is topological but for cycles: each
is contiguous, and has its header last. So a join runs once every lane that can reach it has, an iteration
starts once every lane has finished the one before, and an exit runs once the cycle is empty.
"""


def schedule(successors):
    """The reachable blocks in running order. `successors` has the entry first."""
    entry = next(iter(successors))
    preorder, _ = _search([entry], successors, successors)
    discovered = {block: n for n, block in enumerate(preorder)}
    predecessors = {block: [] for block in successors}
    for block in preorder:
        for successor in successors[block]:
            predecessors[successor].append(block)

    def order(blocks):
        for component in _components(blocks, successors, predecessors):
            # An irreducible cycle has several entries; the one found first serves as its header.
            header, *body = sorted(component, key=discovered.get)
            yield from order(body)
            yield header

    return list(order(preorder))


def _components(blocks, successors, predecessors):
    """The strongly connected components of `blocks`, in topological order."""
    left = set(blocks)
    _, postorder = _search(blocks, successors, left)
    for block in reversed(postorder):
        if block in left:
            component, _ = _search([block], predecessors, left)
            left.difference_update(component)
            yield component


def _search(roots, edges, inside):
    """Depth-first preorder and postorder, taking a block's last edge first."""
    preorder, postorder = {}, []
    stack = [(root, False) for root in reversed(roots)]
    while stack:
        block, finished = stack.pop()
        if finished:
            postorder.append(block)
        elif block in inside and block not in preorder:
            preorder[block] = None
            stack += [(block, True), *((other, False) for other in edges[block])]
    return list(preorder), postorder
