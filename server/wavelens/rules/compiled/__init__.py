"""What a compiler made of the file. These rules run on the results of `toolchain`, never on a keystroke."""
