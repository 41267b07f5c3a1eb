"""What an instruction computes in one lane, from that lane's operands alone."""

import math
import operator
from functools import partial

from tests.wave_model.errors import UndefinedBehavior, Unsupported
from tests.wave_model.values import assemble, elements, from_number, signed, to_number, wrap

# Where the local and the private address spaces appear in the flat one.
APERTURES = {3: 0x7FFF_0003 << 32, 5: 0x7FFF_0005 << 32}


def _divide(a, b):
    if b:
        return a / b
    return math.nan if a == 0 or math.isnan(a) else math.copysign(math.inf, a) * math.copysign(1, b)


WRAPPING = {"add": operator.add, "sub": operator.sub, "mul": operator.mul}
BITWISE = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}
SHIFTS = {"shl", "lshr", "ashr"}
DIVISIONS = {"udiv", "sdiv", "urem", "srem"}
FLOATING = {
    "fadd": operator.add,
    "fsub": operator.sub,
    "fmul": operator.mul,
    "fdiv": _divide,
    "frem": lambda a, b: math.fmod(a, b) if b and math.isfinite(a) else math.nan,
}
BINARY = {*WRAPPING, *BITWISE, *SHIFTS, *DIVISIONS, *FLOATING}
CASTS = {"trunc", "zext", "sext", "ptrtoint", "inttoptr", "addrspacecast"}
CASTS |= {"fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp"}
RELATIONS = {name: getattr(operator, name) for name in ("eq", "ne", "gt", "ge", "lt", "le")}
# In the order of the numbers that llvm.amdgcn.fcmp (from 0) and llvm.amdgcn.icmp (from 32) take.
FLOAT_PREDICATES = ["false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord"]
FLOAT_PREDICATES += ["uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true"]
INTEGER_PREDICATES = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"]


def lane_function(instruction):
    """A function from one lane's operands to its result."""
    opcode, type, flags = instruction.opcode, instruction.type, instruction.flags
    source = instruction.operands[0].type.scalar if instruction.operands else None
    match opcode:
        case "bitcast":
            return lambda value: assemble(elements(value), source.bits, type)
        case "freeze":
            return _each_element(type, lambda value: value or 0)
        case "select":
            return _each_element(type, lambda which, a, b: None if which is None else a if which else b)
        case "extractelement":
            return lambda vector, at: None if at is None or at >= len(vector) else vector[at]
        case "insertelement":
            return _insert
        case "shufflevector":
            return lambda a, b, mask: tuple(None if at is None else (a + b)[at] for at in mask)
        case "getelementptr":
            return _strict(partial(_address, instruction))
        case _ if opcode in DIVISIONS:
            return _each_element(type, partial(_division, opcode, flags, source.bits))
        case "icmp":
            scalar = partial(_icmp, flags, source)
        case "fcmp":
            scalar = partial(compare, next(flag for flag in flags if flag in FLOAT_PREDICATES), source)
        case "fneg":
            scalar = partial(operator.xor, 1 << (source.bits - 1))
        case "call":
            scalar = _intrinsic(instruction.callee, source)
        case _ if opcode in CASTS:
            scalar = partial(_cast, opcode, flags, source, type.scalar)
        case _ if opcode in FLOATING:
            scalar = partial(float_operation, FLOATING[opcode], source)
        case _:
            scalar = partial(_integer_operation, opcode, flags, source.bits)
    if "nnan" in flags or "ninf" in flags:
        scalar = partial(_with_fast_math, instruction, scalar)
    return _each_element(type, _strict(scalar))


def _strict(function):
    return lambda *operands: None if None in operands else function(*operands)


def _each_element(type, function):
    if type.kind != "vector":
        return function
    return lambda *operands: tuple(
        map(function, *(v if isinstance(v, tuple) else type.splat(v) for v in operands))
    )


def _insert(vector, value, at):
    if at is None or at >= len(vector):
        return (None,) * len(vector)
    return (*vector[:at], value, *vector[at + 1 :])


def _address(instruction, address, *indices):
    type = instruction.pointee
    for index, operand in zip(indices, instruction.operands[1:], strict=True):
        address += signed(index, operand.type.bits) * type.stride
        type = type.element
    return wrap(address, instruction.type.bits)


def _integer_operation(opcode, flags, bits, a, b):
    if opcode in BITWISE:
        return None if "disjoint" in flags and a & b else BITWISE[opcode](a, b)
    if opcode in WRAPPING:
        exact = WRAPPING[opcode](a, b)
        exact_signed = WRAPPING[opcode](signed(a, bits), signed(b, bits))
    elif b >= bits:
        return None
    elif opcode == "shl":
        exact, exact_signed = a << b, signed(a, bits) << b
    elif "exact" in flags and wrap(a, b):
        return None
    else:
        return wrap((a if opcode == "lshr" else signed(a, bits)) >> b, bits)
    return _narrowed(flags, bits, exact, exact_signed)


def _narrowed(flags, bits, exact, exact_signed):
    result = wrap(exact, bits)
    if ("nuw" in flags and result != exact) or ("nsw" in flags and signed(result, bits) != exact_signed):
        return None
    return result


def _division(opcode, flags, bits, a, b):
    if not b:
        raise UndefinedBehavior("division by zero or by poison")
    is_signed = opcode[0] == "s"
    if is_signed and b == wrap(-1, bits) and a in (None, 1 << (bits - 1)):
        raise UndefinedBehavior("signed division overflows")
    if a is None:
        return None
    if is_signed:
        a, b = signed(a, bits), signed(b, bits)
    quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
    remainder = a - quotient * b
    if "exact" in flags and remainder:
        return None
    return wrap(quotient if opcode.endswith("div") else remainder, bits)


def _icmp(flags, type, a, b):
    if "samesign" in flags and (a ^ b) >> (type.bits - 1):
        return None
    return compare(next(reversed(flags)), type, a, b)


def compare(predicate, type, a, b):
    if type.kind == "float":
        a, b = to_number(a, type), to_number(b, type)
        if math.isnan(a) or math.isnan(b):
            return int(predicate[0] == "u" or predicate == "true")
        if predicate[1:] not in RELATIONS:
            return int(predicate in ("ord", "true"))
    elif predicate[0] == "s":
        a, b = signed(a, type.bits), signed(b, type.bits)
    return int(RELATIONS[predicate[-2:]](a, b))


def float_operation(function, type, *operands):
    # A double has over twice the precision of the narrower types, so rounding twice does no harm.
    return from_number(function(*(to_number(bits, type) for bits in operands)), type)


def _with_fast_math(instruction, function, *operands):
    result = function(*operands)
    types = [instruction.type, *(operand.type for operand in instruction.operands)]
    for type, bits in zip(types, (result, *operands), strict=True):
        if type.scalar.kind == "float":
            number = to_number(bits, type.scalar)
            if not math.isfinite(number) and ("nnan" if math.isnan(number) else "ninf") in instruction.flags:
                return None
    return result


def _cast(opcode, flags, source, target, value):
    as_signed = signed(value, source.bits)
    if "nneg" in flags and as_signed < 0:
        return None
    match opcode:
        case "sext":
            return wrap(as_signed, target.bits)
        case "fptrunc" | "fpext":
            return from_number(to_number(value, source), target)
        case "uitofp" | "sitofp":
            return from_number(value if opcode == "uitofp" else as_signed, target)
        case "fptoui" | "fptosi":
            if not math.isfinite(number := to_number(value, source)):
                return None
            return _narrowed({"nuw" if opcode == "fptoui" else "nsw"}, target.bits, int(number), int(number))
        case "addrspacecast":
            return wrap(value + APERTURES.get(source.space, 0), target.bits)
    return _narrowed(flags, target.bits, value, as_signed)


def reverse_bits(value, bits):
    return int(f"{value:0{bits}b}"[::-1], 2)


def ignoring_nan(pick):
    def function(a, b):
        numbers = [number for number in (a, b) if not math.isnan(number)] or [a]
        return pick(numbers, key=lambda number: (number, math.copysign(1, number)))

    return function


def _intrinsic(callee, type):
    bits = type.bits if type else 1
    sign, ones = 1 << (bits - 1), wrap(-1, bits)
    as_signed = partial(signed, bits=bits)

    def saturate(number):
        return wrap(max(-sign, min(number, sign - 1)), bits)

    functions = {
        "umin": min,
        "umax": max,
        "smin": partial(min, key=as_signed),
        "smax": partial(max, key=as_signed),
        "abs": lambda a, strict: None if strict and a == sign else wrap(abs(as_signed(a)), bits),
        "ctpop": int.bit_count,
        "ctlz": lambda a, strict: None if strict and not a else bits - a.bit_length(),
        "cttz": lambda a, strict: (a & -a).bit_length() - 1 if a else None if strict else bits,
        "bitreverse": partial(reverse_bits, bits=bits),
        "bswap": lambda a: int.from_bytes(a.to_bytes(bits // 8, "little"), "big"),
        "fshl": lambda a, b, n: wrap((a << bits | b) >> (bits - n % bits), bits),
        "fshr": lambda a, b, n: wrap((a << bits | b) >> (n % bits), bits),
        "uadd.sat": lambda a, b: min(a + b, ones),
        "usub.sat": lambda a, b: max(a - b, 0),
        "sadd.sat": lambda a, b: saturate(as_signed(a) + as_signed(b)),
        "ssub.sat": lambda a, b: saturate(as_signed(a) - as_signed(b)),
        "fabs": lambda a: a & ~sign,
        "copysign": lambda a, b: a & ~sign | b & sign,
        "minnum": partial(float_operation, ignoring_nan(min), type),
        "maxnum": partial(float_operation, ignoring_nan(max), type),
    }
    function = look_up(functions, callee, "llvm.")
    if function is None:
        raise Unsupported(f"intrinsic {callee}")
    return function


def look_up(table, callee, prefix):
    """The entry with the longest name that `callee` has, before any type suffixes."""
    name = callee.removeprefix(prefix) if callee.startswith(prefix) else ""
    while name and name not in table:
        name, _, suffix = name.rpartition(".")
        if not suffix[-1:].isdigit():
            return None
    return table.get(name)
