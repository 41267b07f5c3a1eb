"""Questions about other functions, and what an edit does to their answers."""

from tests.support.engine import analyzer_of
from wavelens.analysis.call_graph import direct_callees, path_to, reachable_from
from wavelens.text.span import Edit, Span

MODULE = """define void @top() {
  call void @middle()
  ret void
}
define void @middle() {
  %spare = add i32 1, 2
  call void @top()
  call void @leaf()
  ret void
}
define void @leaf() {
  call void @outside()
  ret void
}
declare void @outside()
"""


def replace_line(analyzer, line, text):
    analyzer.apply(Edit(Span(line, 0, line + 1, 0), text + "\n"))


def calls_outside(facts):
    return "outside" in direct_callees(facts)


def users(module, name):
    found = module.users_of(name)
    return found and [facts.function.name for facts in found]


def test_the_call_graph_follows_recursion():
    facts = analyzer_of(MODULE).facts_at(0)
    assert facts.ask(reachable_from, "top") == ("top", "middle", "leaf", "outside")
    assert facts.ask(path_to, calls_outside, "top") == ("top", "middle", "leaf")
    assert facts.ask(path_to, calls_outside, "outside") is None


def test_a_function_is_redone_only_if_its_answer_changes():
    analyzer = analyzer_of(MODULE)
    facts = analyzer.facts_at(0)
    facts.ask(reachable_from, "top")
    replace_line(analyzer, 5, "  %spare = add i32 3, 4")
    assert analyzer.facts_at(0) is facts
    replace_line(analyzer, 7, "")
    assert analyzer.facts_at(0) is not facts
    assert analyzer.facts_at(0).ask(reachable_from, "top") == ("top", "middle")


def test_users_follow_edits():
    analyzer = analyzer_of(MODULE)
    assert analyzer.facts_at(0).ask(users, "leaf") == ["middle"]
    replace_line(analyzer, 1, "  call void @leaf() ; not @outside")
    assert analyzer.facts_at(0).ask(users, "leaf") == ["top", "middle"]
    assert analyzer.facts_at(0).ask(users, "outside") == ["leaf"]
    replace_line(analyzer, 14, "@table = global ptr @leaf")
    assert analyzer.facts_at(0).ask(users, "leaf") is None
