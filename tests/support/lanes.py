"""Checks fixes on the wave model."""

from tests.support.engine import fixed
from tests.wave_model import assert_same_lanes


def function_text(signature, lines, cpu=None, wave_size=None):
    features = f' "target-features"="+wavefrontsize{wave_size}"' if wave_size else ""
    target = f' "target-cpu"="{cpu}"' if cpu else ""
    body = "".join(f"  {line}\n" for line in lines).replace("@@", "@llvm.amdgcn.")
    return f"define {signature}{target}{features} {{\n{body}}}\n"


def fixed_alike(text, rules, wave_size, seed=0, **options):
    """The text after the safe fixes. There must be some, and they must keep every lane's results."""
    after = fixed(text, rules, unsafe=False)
    assert after != text, text
    assert_same_lanes(text, after, wave_size, seed, **options)
    return after
