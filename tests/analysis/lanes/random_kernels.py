"""Seeded random kernels with branches, loops, stack slots, calls, recursion and cross-lane moves."""

import random

OPERATORS = ["add", "add", "sub", "mul", "and", "or", "xor"]
PREDICATES = ["eq", "ne", "ult", "ugt", "slt", "sge"]
CONSTANTS = [0, 1, 2, 3, 4, 7, 16, 31, 32, 63, 64, 96, 128, 256, -1, -64]
QUAD_SWAPS = [0xB1, 0x4E]
SHAPES = [(64, 1, 1), (128, 1, 1), (16, 8, 1), (64, 2, 1)]


class _Body:
    def __init__(self, rng, values, callees, wave_size):
        self.rng, self.values, self.callees, self.wave_size = rng, values, callees, wave_size
        self.lines, self.count, self.label = ["entry:"], 0, "entry"
        self.slots = [self.emit("alloca i32, addrspace(5)", keep=False) for _ in range(2)]
        for slot in self.slots:
            self.lines.append(f"store i32 {self.pick()}, ptr addrspace(5) {slot}")

    def fresh(self):
        self.count += 1
        return f"v{self.count}"

    def emit(self, operation, keep=True):
        name = f"%{self.fresh()}"
        self.lines.append(f"{name} = {operation}")
        self.values += [name] * keep
        return name

    def call(self, intrinsic, *arguments):
        listed = ", ".join(each if " " in str(each) else f"i32 {each}" for each in arguments)
        return self.emit(f"call i32 @llvm.{intrinsic}({listed})")

    def pick(self):
        return self.rng.choice(self.values[-3:] if self.rng.random() < 0.5 else self.values)

    def operand(self):
        return self.pick() if self.rng.random() < 0.5 else self.rng.choice(CONSTANTS)

    def test(self):
        return self.emit(
            f"icmp {self.rng.choice(PREDICATES)} i32 {self.pick()}, {self.operand()}", keep=False
        )

    def start(self, label):
        self.lines.append(f"{label}:")
        self.label = label

    def statements(self, count, depth):
        kinds = [self.arithmetic] * 5 + [self.slot, self.slot, self.move, self.reduce, self.load, self.select]
        kinds += [self.helper] * 2 * bool(self.callees)
        for _ in range(count):
            if depth and self.rng.random() < 0.2:
                self.rng.choice([self.branch, self.branch, self.loop])(depth - 1)
            else:
                self.rng.choice(kinds)()

    def arithmetic(self):
        if self.rng.random() < 0.35:
            shift = self.rng.choice(["shl", "lshr", "lshr", "ashr"])
            self.emit(f"{shift} i32 {self.pick()}, {self.rng.choice([1, 2, 4, 5, 6, 7])}")
        elif self.rng.random() < 0.15:
            self.emit(
                f"{self.rng.choice(['udiv', 'urem'])} i32 {self.pick()}, {self.rng.choice([3, 32, 64])}"
            )
        else:
            self.emit(f"{self.rng.choice(OPERATORS)} i32 {self.pick()}, {self.operand()}")

    def select(self):
        self.emit(f"select i1 {self.test()}, i32 {self.operand()}, i32 {self.operand()}")

    def slot(self):
        if self.rng.random() < 0.5:
            self.lines.append(f"store i32 {self.pick()}, ptr addrspace(5) {self.rng.choice(self.slots)}")
        self.emit(f"load i32, ptr addrspace(5) {self.rng.choice(self.slots)}")

    def load(self):
        index = self.emit(f"and i32 {self.pick()}, {self.rng.choice([1, 3, 255])}")
        address = self.emit(f"getelementptr i32, ptr addrspace(1) %p, i32 {index}", keep=False)
        # Small numbers let the model's runs meet the equalities that a witness can aim at.
        loaded = self.emit(f"load i4, ptr addrspace(1) {address}", keep=False)
        self.emit(f"sext i4 {loaded} to i32")

    def dpp(self, value, control, rows=15):
        return self.call("amdgcn.update.dpp.i32", self.pick(), value, control, rows, 15, "i1 true")

    def move(self):
        rng, value = self.rng, self.pick()
        match rng.randrange(5):
            case 0:
                self.dpp(
                    value, rng.choice([*QUAD_SWAPS, 0, 0x111, 0x102, 0x128, 0x140]), rng.choice([15, 15, 5])
                )
            case 1:
                self.call("amdgcn.ds.swizzle", value, rng.choice([0x041F, 0x401F, 0x0018, 0x0060, 0x8000]))
            case 2:
                self.call("amdgcn.ds.bpermute", self.emit(f"shl i32 {self.operand()}, 2"), value)
            case 3:
                self.call("amdgcn.readfirstlane.i32", value)
            case 4:
                self.call("amdgcn.mbcnt.hi", -1, self.call("amdgcn.mbcnt.lo", -1, 0))

    def reduce(self):
        """A butterfly, which may stop early or mix its operations."""
        operation, value = self.rng.choice(["add", "xor", "or", "smax"]), self.pick()
        lane = self.call("amdgcn.mbcnt.hi", -1, self.call("amdgcn.mbcnt.lo", -1, 0))
        for bit in range(self.rng.choice([2, 2, 5, self.wave_size.bit_length() - 1])):
            if bit < 2:
                other = self.dpp(value, QUAD_SWAPS[bit])
            else:
                partner = self.emit(f"xor i32 {lane}, {1 << bit}")
                other = self.call("amdgcn.ds.bpermute", self.emit(f"shl i32 {partner}, 2"), value)
            operation = "sub" if self.rng.random() < 0.03 else operation
            if operation == "smax":
                value = self.call("smax.i32", value, other)
            else:
                value = self.emit(f"{operation} i32 {value}, {other}")

    def helper(self):
        arguments = f"i32 {self.pick()}, i32 {self.operand()}, ptr addrspace(1) %p"
        self.emit(f"call i32 @{self.rng.choice(self.callees)}({arguments})")

    def branch(self, depth):
        sides, join = [self.fresh(), self.fresh()], self.fresh()
        self.lines.append(f"br i1 {self.test()}, label %{sides[0]}, label %{sides[1]}")
        outer, incoming = self.values, []
        for side in sides:
            self.values = outer.copy()
            self.start(side)
            self.statements(self.rng.randrange(3), depth)
            incoming.append(f"[ {self.operand()}, %{self.label} ]")
            self.lines.append(f"br label %{join}")
        self.values = outer
        self.start(join)
        self.emit(f"phi i32 {', '.join(incoming)}")

    def loop(self, depth):
        head, after = self.fresh(), self.fresh()
        limit, first, before = self.emit(f"and i32 {self.pick()}, 3"), self.operand(), self.label
        self.lines.append(f"br label %{head}")
        self.start(head)
        at = len(self.lines)
        counter, carried = self.emit("phi"), self.emit("phi")
        self.statements(self.rng.randrange(3), depth)
        again = self.emit(f"{self.rng.choice(OPERATORS)} i32 {carried}, {self.operand()}")
        following = self.emit(f"add i32 {counter}, 1")
        more = self.emit(f"icmp ult i32 {counter}, {limit}", keep=False)
        self.lines[at] += f" i32 [ 0, %{before} ], [ {following}, %{self.label} ]"
        self.lines[at + 1] += f" i32 [ {first}, %{before} ], [ {again}, %{self.label} ]"
        self.lines.append(f"br i1 {more}, label %{head}, label %{after}")
        self.start(after)


RECURSIVE = """define internal i32 @again(i32 %a, i32 %b, ptr addrspace(1) %p) {{
entry:
%left = and i32 %b, 3
%done = icmp eq i32 %left, 0
br i1 %done, label %stop, label %go
go:
%fewer = sub i32 %left, 1
%id = call i32 @llvm.amdgcn.workitem.id.x()
%other = add i32 %a, {step}
%inner = call i32 @again(i32 %other, i32 %fewer, ptr addrspace(1) %p)
%sum = add i32 %inner, %a
ret i32 %sum
stop:
ret i32 %a
}}
"""


def random_module(seed, wave_size):
    """The text, and the shape of the work-group of its kernel @k."""
    rng = random.Random(seed)
    text = RECURSIVE.format(step=rng.choice(["5", "%id"]))
    callees = ["again"]
    for name in ("inner", "outer"):
        body = _Body(rng, ["%a", "%b"], callees.copy(), wave_size)
        if rng.random() < 0.3:
            body.call("amdgcn.workitem.id.x")
        body.statements(3, 1)
        lines = "\n".join([*body.lines, f"ret i32 {body.values[-1]}"])
        text += f"define internal i32 @{name}(i32 %a, i32 %b, ptr addrspace(1) %p) {{\n{lines}\n}}\n"
        callees.append(name)
    shape = rng.choice(SHAPES)
    body = _Body(rng, ["%n", "%m"], callees, wave_size)
    for axis in "yx":
        body.call(f"amdgcn.workitem.id.{axis}")
    body.statements(12, 2)
    lines = "\n".join([*body.lines, "ret void"])
    text += f"define amdgpu_kernel void @k(i32 %n, i32 %m, ptr addrspace(1) %p) {{\n{lines}\n}}\n"
    return text, shape
