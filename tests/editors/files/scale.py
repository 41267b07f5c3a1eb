def doubled(x):
    return x + x


def scale(pointer, lane):
    value = pointer[lane]
    pointer[lane] = doubled(value)
