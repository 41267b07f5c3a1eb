"""Seeded functions that compute a descriptor, a scalar offset, a buffer pointer or a callee in many ways."""

import re
from random import Random

PARAMETERS = (
    "i32 {0}%a, i32 {0}%b, float {0}%x, float {0}%y, double {0}%d, i64 {0}%long, <4 x i32> {0}%words, "
    "<8 x i32> {0}%image, ptr addrspace(8) {0}%buffer, ptr addrspace(1) {0}%global, "
    "ptr addrspace(1) {0}%out, ptr addrspace(4) {0}%constant, ptr addrspace(3) {0}%shared"
)
ID = "%t = call i32 @@workitem.id.x()"

# Each piece defines an i32 %r. In a step, %v is the value so far. %t, %u and %w are the piece's own.
SOURCES = [
    "%r = add i32 %a, %b",
    "%r = call i32 @@workgroup.id.x()",
    "%r = trunc i64 %long to i32",
    "%r = load i32, ptr addrspace(4) %constant",
    "%r = load i32, ptr addrspace(1) %global",
    "%r = load volatile i32, ptr addrspace(1) %global",
    "%r = load atomic i32, ptr addrspace(1) %global monotonic, align 4",
    "store i32 %a, ptr addrspace(1) %out; %r = load i32, ptr addrspace(1) %global",
    "store i32 %a, ptr addrspace(3) %shared; %r = load i32, ptr addrspace(1) %global",
    "call void @@s.barrier(); %r = load i32, ptr addrspace(1) %global",
    "%t = load i16, ptr addrspace(4) %constant; %r = zext i16 %t to i32",
    "%r = load i32, ptr addrspace(3) %shared",
    "%t = load <2 x i32>, ptr addrspace(3) %shared; %r = extractelement <2 x i32> %t, i32 1",
    "%t = load ptr, ptr addrspace(1) %global; %r = load i32, ptr %t",
    "%r = call i32 @@s.buffer.load.i32(<4 x i32> %words, i32 16, i32 0)",
    "%r = call i32 @@raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 %a, i32 0, i32 0)",
    "%r = fptoui float %x to i32",
    "%t = fmul float %x, %y; %r = fptosi float %t to i32",
    "%t = fdiv float %x, %y; %r = bitcast float %t to i32",
    "%t = call float @llvm.sqrt.f32(float %x); %r = fptoui float %t to i32",
    "%t = fneg float %x; %r = bitcast float %t to i32",
    "%r = fptosi double %d to i32",
    "%t = fcmp olt float %x, %y; %r = select i1 %t, i32 %a, i32 %b",
    "%t = icmp ult i32 %a, %b; %r = zext i1 %t to i32",
    "%r = udiv i32 %a, %b",
    '%r = call i32 asm "s_mov_b32 $0, 1", "=s"()',
    '%r = call i32 asm "v_mov_b32 $0, 1", "=v"()',
    "%r = call i32 @external()",
    "%r = call i32 @@workitem.id.x()",
    "%r = call i32 @@mbcnt.lo(i32 -1, i32 0)",
    f"{ID}; %r = lshr i32 %t, 6",
    f"{ID}; %u = getelementptr i32, ptr addrspace(4) %constant, i32 %t; %r = load i32, ptr addrspace(4) %u",
    f"{ID}; %u = icmp ult i32 %t, %a; %w = call i64 @@ballot.i64(i1 %u); %r = trunc i64 %w to i32",
    "%r = atomicrmw xchg ptr addrspace(1) %global, i32 1 monotonic",
]
STEPS = [
    *(f"%r = {opcode} i32 %v, %b" for opcode in ("add", "sub", "mul", "xor", "or", "shl")),
    "%r = and i32 %v, 65520",
    "%r = lshr i32 %v, 1",
    "%r = shl i32 %v, 2",
    "%r = udiv i32 %v, 12",
    "%r = urem i32 %v, %b",
    "%r = call i32 @llvm.umin.i32(i32 %v, i32 %a)",
    "%r = call i32 @llvm.bswap.i32(i32 %v)",
    "%r = call i32 @llvm.usub.sat.i32(i32 %v, i32 %a)",
    "%r = freeze i32 %v",
    "%t = icmp slt i32 %v, %a; %r = select i1 %t, i32 %b, i32 4096",
    "%t = icmp eq i32 %a, 7; %r = select i1 %t, i32 %v, i32 %b",
    "%t = uitofp i32 %v to float; %u = fmul float %t, %y; %r = fptoui float %u to i32",
    "%t = zext i32 %v to i64; %u = add i64 %t, %long; %w = lshr i64 %u, 8; %r = trunc i64 %w to i32",
    "%t = getelementptr i32, ptr addrspace(4) %constant, i32 %v; %r = load i32, ptr addrspace(4) %t",
    "%t = getelementptr i32, ptr addrspace(3) %shared, i32 %v; %r = load i32, ptr addrspace(3) %t",
    "%r = call i32 @@readfirstlane.i32(i32 %v)",
    "%r = call i32 @@readlane.i32(i32 %v, i32 %a)",
    "br label %T; T:; %r = add i32 %v, %a",
    # A uniform branch, a divergent one, and a uniform loop.
    *(
        f"{start}; br label %T; T:; %u = icmp ult i32 %t, %b; br i1 %u, label %U, label %W; "
        "U:; store volatile i32 0, ptr addrspace(3) null; br label %W; "
        "W:; %r = phi i32 [ %v, %T ], [ %a, %U ]"
        for start in ("%t = add i32 %a, 1", ID)
    ),
    "br label %T; T:; br label %U; U:; %t = phi i32 [ %v, %T ], [ %r, %U ]; %r = add i32 %t, 16; "
    "store volatile i32 0, ptr addrspace(3) null; %u = icmp ult i32 %r, %b; br i1 %u, label %U, label %W; W:",
]
_STORE = "call void @@raw.ptr.buffer.store.i32(i32 0, ptr addrspace(8) {}, i32 0, i32 {}, i32 0)"
_MAKE = "%u = call ptr addrspace({0}) @@make.buffer.rsrc.p{0}.p1(ptr addrspace(1) {1}, i16 0, i64 {2}, i32 7)"
USES = [
    "%t = insertelement <4 x i32> %words, i32 %v, i32 2; "
    "call void @@raw.buffer.store.i32(i32 0, <4 x i32> %t, i32 0, i32 0, i32 0)",
    "%t = insertelement <8 x i32> %image, i32 %v, i32 0; "
    "call void @@image.store.1d.f32.i32.v8i32(float 1.0, i32 1, i32 0, <8 x i32> %t, i32 0, i32 0)",
    f"%t = zext i32 %v to i64; {_MAKE.format(8, '%out', '%t')}; {_STORE.format('%u', 0)}",
    "%t = getelementptr i8, ptr addrspace(1) %out, i32 %v; "
    f"{_MAKE.format(8, '%t', 4096)}; {_STORE.format('%u', 0)}",
    _STORE.format("%buffer", "%v"),
    f"%t = zext i32 %v to i64; {_MAKE.format(7, '%out', '%t')}; %r = call i32 @@mbcnt.lo(i32 -1, i32 0); "
    "%w = getelementptr i32, ptr addrspace(7) %u, i32 %r; store i32 0, ptr addrspace(7) %w",
    "%t = zext i32 %v to i64; %u = inttoptr i64 %t to ptr; call void %u()",
]
DECLARATIONS = "declare i32 @external()\n"


def descriptor_functions(count, seed, has_images=True, uses=USES):
    """Texts by name: a source, up to four steps and a use, in a kernel or with `inreg` arguments."""
    random = Random(seed)
    uses = [each for each in uses if has_images or "image" not in each]
    functions = {}
    for number in range(count):
        steps = random.sample(STEPS, random.choice([0, 0, 1, 1, 2, 2, 3, 4]))
        lines = []
        for at, piece in enumerate([random.choice(SOURCES), *steps, random.choice(uses)]):
            lines += (_renamed(line, at) for line in re.split(r"; (?!in )", piece))
        is_kernel = random.random() < 0.8
        header = f"{'amdgpu_kernel ' * is_kernel}void @f{number}({_parameters(lines, is_kernel)})"
        body = "".join(f"  {line}\n" for line in lines).replace("@@", "@llvm.amdgcn.")
        functions[f"f{number}"] = f"define {header} {{\n{body}  ret void\n}}\n"
    return functions


def _renamed(line, at):
    line = re.sub(r"%([rtuwTUW])\b", rf"%\g<1>{at}", re.sub(r"^([TUW]):", rf"\g<1>{at}:", line))
    return re.sub(r"%v\b", f"%r{at - 1}", line)


def _parameters(lines, is_kernel):
    """Only those that are used, since a function has few scalar registers for its arguments."""
    used = set(re.findall(r"%\w+", " ".join(lines)))
    parameters = PARAMETERS.format("" if is_kernel else "inreg ").split(", ")
    return ", ".join(each for each in parameters if each.split()[-1] in used)
