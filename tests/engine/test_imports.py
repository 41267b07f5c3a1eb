"""`lint-imports` keeps the packages in layers. This keeps the files within them free of circles."""

from graphlib import TopologicalSorter

import grimp


def test_no_files_import_each_other_in_a_circle():
    graph = grimp.build_graph("wavelens", cache_dir=None)
    # The IR's nodes refer to each other by nature: a block has instructions, and each knows its block.
    modules = {name for name in graph.modules if not name.startswith("wavelens.ir.")}
    assert len(modules) > 100
    imports = {name: graph.find_modules_directly_imported_by(name) & modules - {name} for name in modules}
    TopologicalSorter(imports).prepare()
