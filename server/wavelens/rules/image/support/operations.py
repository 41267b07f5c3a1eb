"""Groups of image intrinsics, as patterns for `combine`, and what their calls have in common."""

from wavelens.rules.shared.named_arguments import NamedArguments

SAMPLES = ("image.sample.*", "image.gather4.*")
TEXEL_READS = (*SAMPLES, "image.load.*", "image.msaa.load.*")
QUERIES = ("image.getlod.*", "image.getresinfo.*")


def reports_faults(arguments: NamedArguments) -> bool:
    """With TFE or LWE, a status register follows the data, so the data's length matters."""
    return arguments.constant("texfailctrl") != 0
