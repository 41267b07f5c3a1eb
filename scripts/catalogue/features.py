"""Writes features.tsv: which subtarget features each processor has of its own.

    python -m scripts.catalogue.features

No LLVM tool prints that. But the inliner takes a callee only if the caller has all its features, so a
function that asks for one feature is inlined exactly where the processor has it.
"""

import re
import subprocess

from scripts.catalogue.output import write_table
from wavelens.amdgpu.catalogue.support import Support, probed_processors

_TRIPLE = "-mtriple=amdgcn-amd-amdhsa"


def main() -> None:
    listed = subprocess.run(
        ["llc-22", _TRIPLE, "-mattr=help"], input="", capture_output=True, text=True, check=True
    )
    section = listed.stderr.partition("Available features")[2]
    features = sorted(
        {name for name in re.findall(r"(?m)^  (\S+) +- ", section) if "wavefrontsize" not in name}
    )
    # Processors with the same instructions can still differ in features, so each is asked.
    lacking = {each.name: _lacking(features, each.name) for each in probed_processors()}
    rows = {
        feature: "".join(
            (Support.REJECTED if feature in lacked else Support.COMPILES).value for lacked in lacking.values()
        )
        for feature in features
    }
    write_table("features", __spec__.name, {"(columns)": " ".join(lacking)} | rows)


def _lacking(features: list[str], cpu: str) -> set[str]:
    callees = [f'define void @"has.{each}"() "target-features"="+{each}" {{ ret void }}' for each in features]
    calls = [f'call void @"has.{each}"()' for each in features]
    text = "\n".join([*callees, "define void @caller() {", *calls, "ret void }"])
    command = ["opt-22", "-S", "-passes=inline", _TRIPLE, f"-mcpu={cpu}"]
    inlined = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    return set(re.findall(r'call void @"?has\.([^"(]+)', inlined))


if __name__ == "__main__":
    main()
