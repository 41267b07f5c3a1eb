"""What holds whether or not the wave size is known."""

from wavelens.amdgpu.target import Target


def most_lanes(target: Target) -> int:
    return target.wave_size or 64
