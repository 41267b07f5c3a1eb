"""What the terms of AMDGPU IR mean, as Markdown."""

from wavelens.amdgpu.address_spaces import AddressSpace

ADDRESS_SPACES: dict[int, tuple[str, str]] = {
    AddressSpace.FLAT: (
        "flat",
        "It may point into global memory, LDS or scratch, and the hardware tells which at each access. Such "
        "an access cannot be a scalar load, and waits on the counters of both memory and LDS, so a pointer "
        "in the right space is faster.",
    ),
    AddressSpace.GLOBAL: (
        "global",
        "Device memory, shared by the whole grid and the host. A wave's access is cheapest when neighbouring "
        "lanes touch neighbouring bytes. A uniform load of memory that the kernel has not written can be "
        "scalar.",
    ),
    AddressSpace.REGION: (
        "region (GDS)",
        "The global data share: a small on-chip memory for all work-groups. Newer GPUs lack it, and the HSA "
        "runtime does not provide it.",
    ),
    AddressSpace.LDS: (
        "local (LDS)",
        "On-chip memory that one work-group shares, `__shared__` in HIP. It cannot be initialised, and using "
        "more of it lets fewer work-groups run at once. Lanes that hit different words of one bank take "
        "turns.",
    ),
    AddressSpace.CONSTANT: (
        "constant",
        "Global memory that does not change while the kernel runs, such as its arguments. A load from a "
        "uniform address can go through the scalar cache, into scalar registers.",
    ),
    AddressSpace.PRIVATE: (
        "private (scratch)",
        "Each lane's own stack, where `alloca` belongs. The same address means different memory in each "
        "lane. What LLVM cannot keep in registers lives in device memory, and is as slow.",
    ),
    AddressSpace.CONSTANT_32BIT: (
        "constant, 32-bit",
        "Constant memory through a short pointer, as graphics drivers use for descriptors. The upper half of "
        "the "
        'address is fixed, by `"amdgpu-32bit-address-high-bits"`.',
    ),
    AddressSpace.BUFFER_FAT_POINTER: (
        "buffer fat pointer",
        "A buffer resource and a 32-bit offset. Ordinary loads and stores on it become buffer instructions, "
        "with their bounds check. The resource should be uniform, or llc adds a waterfall loop.",
    ),
    AddressSpace.BUFFER_RESOURCE: (
        "buffer resource",
        "A descriptor with a base address, a stride, a size and flags, made by `make.buffer.rsrc`. Only the "
        "buffer intrinsics read through it. It should be uniform, or llc adds a waterfall loop.",
    ),
    AddressSpace.BUFFER_STRIDED_POINTER: (
        "buffer strided pointer",
        "A buffer resource, a 32-bit index and a 32-bit offset, for structured buffers. The index counts in "
        "strides of the resource.",
    ),
}

SYNC_SCOPES = {
    "": "the whole system, the host and other GPUs included. This is the default, and the most costly",
    "agent": "all threads on this GPU. Caches that only some compute units share must be bypassed or flushed",
    "cluster": "the work-groups of one cluster. On a GPU without clusters it acts as `agent`",
    "workgroup": "the threads of this work-group. That is enough for LDS, and around a barrier",
    "wavefront": "the lanes of this wave. They run in order, so this mostly restrains the compiler",
    "singlethread": "this thread alone, so it only restrains the compiler",
}
ONE_ADDRESS_SPACE = "With `one-as`, it orders only the address space that it accesses, which can save waits."

ORDERINGS = {
    "unordered": "The access is not torn, and that is all: even accesses to one address may be seen out of "
    "order.",
    "monotonic": "All threads in scope agree on the order of the accesses to this address. Other memory is "
    "not ordered, so no cache is flushed. This is C++'s `relaxed`, and enough for a counter.",
    "acquire": "Later accesses stay after it, and see what was written before the release that it reads "
    "from. The GPU waits for it, and then invalidates the caches that the scope does not share.",
    "release": "Earlier accesses stay before it, for whoever acquires it. The GPU first waits for them to "
    "finish, and writes back any cache that the scope does not share.",
    "acq_rel": "Both `acquire` and `release`: the GPU waits for earlier accesses, and invalidates caches "
    "after.",
    "seq_cst": "As `acq_rel`, and all threads in scope also agree on one order of all `seq_cst` operations. "
    "This is the most costly ordering.",
}

_SHADER = "Arguments marked `inreg` arrive in scalar registers and are uniform; the others differ by lane."
CALLING_CONVENTIONS = {
    "amdgpu_kernel": "A compute kernel, launched by the host. Its arguments are loaded from constant memory "
    "and are all uniform. It returns `void`, and no function may call it.",
    "amdgpu_cs": f"A compute shader, launched by a graphics driver. {_SHADER}",
    "amdgpu_ps": f"A pixel shader. {_SHADER} Helper lanes may run too, to give derivatives.",
    "amdgpu_vs": f"A vertex shader, or whichever stage comes last before rasterisation. {_SHADER}",
    "amdgpu_gs": f"A geometry shader. {_SHADER}",
    "amdgpu_hs": f"A hull shader, which controls tessellation. {_SHADER}",
    "amdgpu_ls": f"A vertex shader whose results go to the hull shader through LDS. {_SHADER}",
    "amdgpu_es": f"The stage whose results go to the geometry shader. {_SHADER}",
    "amdgpu_gfx": f"A function that graphics shaders call. {_SHADER}",
    "amdgpu_gfx_whole_wave": "A function that runs with every lane switched on. Its first argument, an `i1`, "
    "tells which lanes were active in the caller.",
    "amdgpu_cs_chain": f"A shader that `llvm.amdgcn.cs.chain` jumps to, and that never returns. {_SHADER}",
    "amdgpu_cs_chain_preserve": "As `amdgpu_cs_chain`, but it keeps the vector registers above its "
    "arguments.",
}

METADATA = {
    "amdgpu.no.fine.grained.memory": "Promises that the atomic does not touch fine-grained memory, which the "
    "host or another GPU may use while the kernel runs. Some atomic instructions fail silently there, so "
    "without this promise LLVM may use a compare-and-swap loop.",
    "amdgpu.no.remote.memory": "Promises that the atomic does not touch the memory of the host or of another "
    "GPU. PCIe carries only a few kinds of atomic, so without this promise LLVM may use a compare-and-swap "
    "loop.",
    "amdgpu.ignore.denormal.mode": "Lets a floating-point atomic flush denormals, whatever the function's "
    "mode. On some GPUs the `float` add instruction always does, and is otherwise replaced by a "
    "compare-and-swap loop.",
    "noalias.addrspace": "Lists ranges of address spaces that this flat pointer does not point into. Ruling "
    "out private memory (5) saves a flat 64-bit atomic a test at run time.",
    "mmra": 'Relaxes the memory model. With `"amdgpu-synchronize-as"`, a fence orders only the spaces named.',
    "amdgpu.uniform": "Added by llc's own passes: this address or branch is the same in all active lanes.",
    "amdgpu.noclobber": "Added by llc's own passes: nothing in the kernel writes this memory before the "
    "load, so it can be a scalar load.",
    "amdgpu.last.use": "The data will not be read again, so gfx12 and later need not keep it in the cache.",
    "nontemporal": "The data is not expected to be used again soon, so the access is marked as streaming.",
    "invariant.load": "This memory never changes, so the load may be moved freely, and be scalar if it is "
    "uniform.",
    "reqd_work_group_size": "The exact work-group size in X, Y and Z. It bounds the work-item ids, and can "
    "make those of Y and Z uniform.",
}

ATTRIBUTES = {
    "amdgpu-flat-work-group-size": "The fewest and the most work-items in a work-group; 1 and 1024 for a "
    "kernel that does not say. A lower maximum can allow more registers for each wave. Launching outside it "
    "is undefined.",
    "amdgpu-waves-per-eu": "The fewest, and perhaps the most, waves that should fit on one SIMD at once. It "
    "is a hint: a higher minimum leaves each wave fewer registers, which can cause spills.",
    "amdgpu-max-num-workgroups": "The most work-groups in a launch, in X, Y and Z. It bounds the work-group "
    "ids.",
    "amdgpu-cluster-dims": "The size of a cluster of work-groups in X, Y and Z. `0,0,0` means no clusters.",
    "amdgpu-num-vgpr": 'Caps the vector registers. `"amdgpu-waves-per-eu"` is the newer way to do so.',
    "amdgpu-num-sgpr": 'Caps the scalar registers. `"amdgpu-waves-per-eu"` is the newer way to do so.',
    "amdgpu-agpr-alloc": "The fewest, and perhaps the most, accumulation registers to set aside. With 0 it "
    "needs none, so all of the register file can serve as ordinary vector registers.",
    "amdgpu-no-agpr": "Promises that neither the function nor its callees need accumulation registers.",
    "amdgpu-lds-size": "The bytes of LDS already laid out for this kernel. llc's own passes set it.",
    "amdgpu-gds-size": "The bytes of the global data share to set aside.",
    "amdgpu-ieee": "Whether IEEE mode is on, in which minimum and maximum quiet a signalling NaN. By default "
    "it is on for compute and off for graphics shaders.",
    "amdgpu-dx10-clamp": "Whether clamping turns a NaN into 0, as it does by default.",
    "amdgpu-unsafe-fp-atomics": "Allows floating-point atomic instructions even where they may flush "
    "denormals or fail on fine-grained memory. Newer LLVM uses metadata on each atomic, such as "
    "`!amdgpu.no.fine.grained.memory`.",
    "amdgpu-implicitarg-num-bytes": "The size of the hidden arguments that follow the kernel's own.",
    "amdgpu-hidden-argument": "Marks an argument that LLVM added, to preload a hidden argument into "
    "registers.",
    "amdgpu-32bit-address-high-bits": "The upper half of every address in address space 6.",
    "amdgpu-git-ptr-high": "The upper half of the address of PAL's global information table.",
    "amdgpu-memory-bound": "Set by LLVM when memory accesses dominate, so that scheduling favours occupancy.",
    "amdgpu-wave-limiter": "Set by LLVM to suggest running fewer waves at once, which would spare the "
    "caches.",
    "amdgpu-sched-strategy": "The instruction scheduler's aim, such as `max-ilp` or `max-memory-clause`. By "
    "default it aims for occupancy.",
    "amdgpu-unroll-threshold": "The size up to which loops in this function are unrolled.",
    "amdgpu-nsa-threshold": "The fewest address operands for which an image instruction names each register "
    "separately, rather than needing them in a row.",
    "amdgpu-dynamic-vgpr-block-size": "Lets the wave allocate vector registers as it runs, in blocks of this "
    "size.",
    "amdgpu-promote-alloca-to-vector-max-regs": "The most 32-bit registers that one private array may "
    "become.",
    "amdgpu-synchronize-as": "In `!mmra` on a fence, names an address space that it orders: `local` or "
    "`global`.",
    "uniform-work-group-size": "Promises that the grid divides evenly, so that no work-group is partial.",
    "target-cpu": "The GPU that this function is compiled for. It outranks `-mcpu`.",
    "target-features": "Features switched on (`+`) or off (`-`) for this function, such as "
    "`+wavefrontsize64`.",
}

UNUSED_INPUTS = {
    **{f"workitem-id-{axis}": f"the work-item id in {axis.upper()}" for axis in "xyz"},
    **{f"workgroup-id-{axis}": f"the work-group id in {axis.upper()}" for axis in "xyz"},
    **{f"cluster-id-{axis}": f"the cluster id in {axis.upper()}" for axis in "xyz"},
    "dispatch-ptr": "the dispatch packet, which has the sizes of the grid and the work-group",
    "dispatch-id": "the number of the dispatch",
    "queue-ptr": "the pointer to the queue",
    "implicitarg-ptr": "the hidden kernel arguments",
    "hostcall-ptr": "the buffer for calls to the host, as `printf` makes",
    "heap-ptr": "the heap that device-side `malloc` uses",
    "multigrid-sync-arg": "the state for synchronising several grids",
    "default-queue": "the queue for launching kernels from the device",
    "completion-action": "the completion action of a kernel launched from the device",
    "lds-kernel-id": "the kernel's index, by which functions find their LDS variables",
    "flat-scratch-init": "the set-up that lets flat pointers reach private memory",
}
"""What each `"amdgpu-no-..."` attribute promises not to need."""
