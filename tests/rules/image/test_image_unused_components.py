from random import Random

from tests.support.engine import fixed
from tests.support.random_vectors import function_of, random_uses, split_functions
from tests.support.vector_model import observed, refines


def random_load(random):
    count, dmask = random.randint(2, 4), random.choice([15, random.randrange(16)])
    arguments = f"i32 {dmask}, i32 %at, <8 x i32> %image, i32 0, i32 0"
    load = f"%v = call <{count} x float> @llvm.amdgcn.image.load.1d({arguments})"
    return [load, *random_uses(random, count, "float")]


def test_users_see_the_same_components(llvm):
    random = Random(0)
    before = [function_of(random_load(random), number) for number in range(300)]
    text = fixed("".join(before) + "declare void @use(...)\n", "image-unused-components")
    after = split_functions(text)
    for old, new in zip(before, after, strict=True):
        assert refines(observed(new), observed(old)), old + new
    assert sum(old != new for old, new in zip(before, after, strict=True)) > 200
    assert llvm.complaint(text) is None
