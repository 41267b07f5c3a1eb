"""Random straight-line code that builds and reads vectors, for `vector_model`."""

_BITS = {"i16": 16, "half": 16, "i32": 32, "float": 32, "i64": 64}


def function_of(lines, number):
    parameters = "<8 x i32> %image, <4 x i32> %buffer, i32 %at, float %x, float %y, <4 x float> %given"
    return "\n  ".join([f"define void @f{number}({parameters}) {{", *lines, "ret void"]) + "\n}\n"


def split_functions(text):
    return [f"{each.strip()}\n}}\n" for each in text.split("}\n") if each.strip().startswith("define")]


def random_mask(random, length, limit):
    entries = ("poison" if random.random() < 0.15 else random.randrange(limit) for _ in range(length))
    return f"<{length} x i32> <{', '.join(f'i32 {each}' for each in entries)}>"


def random_uses(random, count, element):
    """Lines that read some elements of `%v` and pass them to `@use`."""
    lines, vector = [], "%v"
    type = f"<{count} x {element}>"
    for number in range(random.randint(1, 3)):
        name = f"%u{number}"
        kind = random.choice(["extract", "extract", "shuffle", "bitcast", "freeze", "insert", "regroup"])
        if kind == "regroup":
            bits = count * _BITS[element]
            length = random.choice([each for each in (2, 3, 4, 6, 8) if bits % each == 0])
            part = f"i{bits // length}"
            lines.append(f"{name}.parts = bitcast {type} {vector} to <{length} x {part}>")
            position = random.randrange(length)
            lines.append(f"{name} = extractelement <{length} x {part}> {name}.parts, i32 {position}")
            lines.append(f"call void (...) @use({part} {name})")
            continue
        if kind == "shuffle":
            length = random.randint(1, 4)
            other = random.choice(["poison", "poison", "undef", "zeroinitializer", vector])
            mask = random_mask(random, length, count * random.choice([1, 2]))
            lines.append(f"{name} = shufflevector {type} {vector}, {type} {other}, {mask}")
            lines.append(f"call void (...) @use(<{length} x {element}> {name})")
            continue
        if kind != "extract":
            operation = {
                "bitcast": f"bitcast {type} {vector} to {type}",
                "freeze": f"freeze {type} {vector}",
                "insert": f"insertelement {type} {vector}, {element} undef, i32 {random.randrange(count)}",
            }[kind]
            vector = f"{name}.whole"
            lines.append(f"{vector} = {operation}")
        lines.append(f"{name} = extractelement {type} {vector}, i32 {random.randrange(count)}")
        lines.append(f"call void (...) @use({element} {name})")
    return lines
