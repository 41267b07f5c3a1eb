// Valid kernels that each come as close as they can to a rule on what llc rejects.
// For conflicting-target-id and unknown-gpu, they are also built for a mode and for a generic GPU.
#define KERNEL extern "C" __attribute__((global)) void
#define DEVICE __attribute__((device))
#define SHARED __attribute__((shared))
#define CONSTANT __attribute__((constant))
#define INLINE static inline __attribute__((device, always_inline))
#define ID __builtin_amdgcn_workitem_id_x()
#if defined(__GFX9__)
typedef unsigned long Mask;
#else
typedef unsigned Mask;
#endif
typedef int Ints __attribute__((ext_vector_type(32)));
typedef int Ints4 __attribute__((ext_vector_type(4)));
typedef _Float16 Halves2 __attribute__((ext_vector_type(2)));
typedef _Float16 Halves4 __attribute__((ext_vector_type(4)));
typedef _Float16 Halves8 __attribute__((ext_vector_type(8)));
typedef _Float16 Halves16 __attribute__((ext_vector_type(16)));
typedef float Floats4 __attribute__((ext_vector_type(4)));
typedef float Floats8 __attribute__((ext_vector_type(8)));

// lds-over-limit, lds-initializer: all the LDS there is, and a callee's array that two calls share.
KERNEL all_the_lds(int *out) {
  SHARED int tile[16384];
  tile[ID] = out[ID];
  out[ID] = tile[ID];
}
DEVICE __attribute__((noinline)) int through_lds(int x) {
  SHARED volatile int staging[12000];
  staging[ID] = x;
  return staging[ID];
}
KERNEL lds_of_one_callee_twice(int *out) { out[ID] = through_lds(1) + through_lds(2); }
extern SHARED int dynamic[];
KERNEL dynamic_lds(int *out) {
  dynamic[ID] = out[ID];
  out[ID] = dynamic[ID];
}

// stack-over-limit, alloca-address-space: nearly the whole stack, and a size that is not a constant.
KERNEL large_stack(int *out, int n) {
  volatile int keys[32000];
  keys[n] = n;
  out[ID] = keys[n];
}
KERNEL run_time_stack(int *out, int n) {
  volatile int *keys = (int *)__builtin_alloca(4 * n);
  keys[0] = n;
  out[ID] = keys[0];
}

// needs-library-call: what has an instruction, and what is worked out while compiling.
KERNEL arithmetic(float *f, double *d, __int128 *wide) {
  f[ID] = __builtin_sinf(f[ID]) + __builtin_expf(f[ID]) + __builtin_log2f(f[ID]) + __builtin_fmodf(f[ID], 3);
  d[ID] = __builtin_sqrt(d[ID]) + __builtin_fmod(d[ID], 3) + __builtin_ldexp(d[ID], ID) + __builtin_round(d[ID]);
  wide[ID] = wide[ID] / 7;
}
KERNEL only_if_constant(double *d, double x) { d[ID] = __builtin_constant_p(x) ? __builtin_sin(x) : x; }
template <bool slow> INLINE double power(double x) {
  if constexpr (slow) return __builtin_pow(x, x);
  return x * x;
}
KERNEL template_switch(double *d) { d[ID] = power<false>(d[ID]); }

// unsupported-access, unknown-sync-scope: the widest atomics, at every scope.
KERNEL atomics(unsigned long *p, double *d, char *byte) {
  __hip_atomic_fetch_add(p, 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SINGLETHREAD);
  __hip_atomic_fetch_add(p, 1, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_WAVEFRONT);
  __hip_atomic_fetch_add(p, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_WORKGROUP);
  __hip_atomic_fetch_add(d, 1.0, __ATOMIC_SEQ_CST, __HIP_MEMORY_SCOPE_AGENT);
  __hip_atomic_exchange(byte, 1, __ATOMIC_ACQ_REL, __HIP_MEMORY_SCOPE_SYSTEM);
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent", "global");
}

// unusable-variable, unsupported-global: pointers in initializers, and each kind of variable.
DEVICE int counter = 1;
DEVICE int *to_counter = &counter;
CONSTANT int weights[2] = {1, 2};
DEVICE const int *to_weights = weights;
KERNEL variables(int *out) { out[ID] = *to_counter + to_weights[ID & 1]; }

// impossible-tail-call, call-to-entry-point, unsupported-convention, conflicting-attributes.
DEVICE __attribute__((noinline)) int leaf(int x) { return x + counter; }
DEVICE __attribute__((noinline)) int jumps(int x) { [[clang::musttail]] return leaf(x + 1); }
DEVICE int (*steps[2])(int) = {leaf, jumps};
struct Large { int values[64]; };
DEVICE __attribute__((noinline)) Large doubled(Large given) { given.values[1] *= 2; return given; }
KERNEL calls(int *out, Large given) { out[ID] = steps[__builtin_amdgcn_workgroup_id_x() & 1](ID) + doubled(given).values[1]; }

// unsupported-operation: variadic functions are expanded before the backend sees them.
DEVICE __attribute__((noinline)) int first(int count, ...) {
  __builtin_va_list rest;
  __builtin_va_start(rest, count);
  int value = __builtin_va_arg(rest, int);
  __builtin_va_end(rest);
  return value;
}
KERNEL variadic(int *out) { out[ID] = first(1, ID) + (long)__builtin_return_address(0); }

// invalid-asm-operand, asm-constraint-mismatch, asm-exceeds-registers, malformed-attribute.
KERNEL assembly(unsigned long *p, unsigned m, Ints4 *four, Halves2 *two) {
  Mask carry;
  unsigned long sum = p[ID];
  asm volatile("v_mad_u64_u32 %0, %1, %2, %3, %0" : "+v"(sum), "=s"(carry) : "v"(m), "v"(ID));
  asm volatile("; %0 %1 %2 %3" : : "v"(four[ID]), "v"(two[ID]), "I"(64), "J"(-32768) : "vcc", "s100", "memory");
  p[ID] = sum;
}
__attribute__((amdgpu_waves_per_eu(8), amdgpu_flat_work_group_size(1, 256))) KERNEL waves_and_lds(Ints *p) {
  SHARED volatile int tile[16000];
  tile[ID] = 0;
  asm volatile("; %0 %1" : : "v"(p[ID]), "v"(p[ID + 256]));
}
__attribute__((amdgpu_num_vgpr(64), amdgpu_num_sgpr(96), amdgpu_max_num_work_groups(4))) KERNEL
few_registers(Ints4 *p) { asm volatile("; %0" : : "v"(p[ID])); }

// narrow-ballot, foreign-intrinsic, invalid-named-register, and the intrinsics of each GPU.
KERNEL lanes(Mask *masks, int *out, Floats8 *tiles, Halves16 *a) {
  int x = out[ID] + *(const short *)__builtin_amdgcn_dispatch_ptr();
#if defined(__GFX9__)
  masks[ID] = __builtin_amdgcn_ballot_w64(x > 0) ^ __builtin_amdgcn_read_exec();
  x += __builtin_amdgcn_update_dpp(0, x, 0x142, 0xF, 0xF, false);
  ((Floats4 *)tiles)[ID] = __builtin_amdgcn_mfma_f32_16x16x16f16(*(Halves4 *)a, *(Halves4 *)a, Floats4{}, 0, 0, 0);
#else
  masks[ID] = __builtin_amdgcn_ballot_w32(x > 0) ^ __builtin_amdgcn_read_exec_lo();
  x += __builtin_amdgcn_update_dpp(0, x, 0x161, 0xF, 0xF, false) + __builtin_amdgcn_permlanex16(0, x, 0, 0, 0, 0);
#endif
#if defined(__GFX11__)
  tiles[ID] = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a[ID], a[ID], tiles[ID]);
#elif defined(__gfx1201__)
  tiles[ID] = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(*(Halves8 *)a, *(Halves8 *)a, tiles[ID]);
#endif
  out[ID] = x;
}
#if defined(__GFX9__)
// unavailable-immediate: the widest copy that each GPU has.
#if defined(__gfx950__)
#define WIDEST 16
#else
#define WIDEST 4
#endif
KERNEL copy_to_lds(int *p) {
  SHARED int tile[256];
  __builtin_amdgcn_global_load_lds((__attribute__((address_space(1))) int *)p + ID,
                                   (__attribute__((address_space(3))) int *)tile, WIDEST, 0, 0);
}
#endif

// narrow-ballot: a mask of 64 lanes is taken apart, and both halves are used.
KERNEL rank(unsigned *out) {
  unsigned long votes = __builtin_amdgcn_ballot_w64(out[ID] > 3);
  out[ID] = __builtin_amdgcn_mbcnt_hi(votes >> 32, __builtin_amdgcn_mbcnt_lo(votes, 0));
}
KERNEL halves_of_two_ballots(unsigned *out) {
  bool yes = out[ID] > 3;
  unsigned low = __builtin_amdgcn_ballot_w64(yes), high = __builtin_amdgcn_ballot_w64(yes) >> 32;
  out[ID] = __builtin_popcount(low) + __builtin_popcount(high);
}
__attribute__((amdgpu_flat_work_group_size(32, 32))) KERNEL half_a_wave(unsigned *out) {
  out[ID] = __builtin_amdgcn_ballot_w64(out[ID] > 3);
}
KERNEL by_wave_size(unsigned *out) {
  bool yes = out[ID] > 3;
  if (__builtin_amdgcn_wavefrontsize() == 32) out[ID] = __builtin_amdgcn_ballot_w64(yes);
  else out[ID] = __builtin_popcountl(__builtin_amdgcn_ballot_w64(yes));
}

// unavailable-dpp-control, unavailable-intrinsic: each GPU's own path, chosen as libraries choose it.
template <bool is_cdna> INLINE int from_row_above(int x) {
  if (is_cdna) return __builtin_amdgcn_update_dpp(0, x, 0x143, 0xF, 0xF, false);
  return __builtin_amdgcn_update_dpp(0, x, 0x16F, 0xF, 0xF, false);
}
KERNEL rows(int *out) {
  out[ID] = from_row_above<sizeof(Mask) == 8>(out[ID]) + __builtin_amdgcn_update_dpp(0, ID, 0x15F, 0xF, 0xF, false);
}

// legacy-waitcnt: some counters where the GPU has that instruction, and all of them where it does not.
KERNEL waits(int *out) {
#if defined(__gfx1201__)
  __builtin_amdgcn_s_waitcnt(0);
#elif !defined(__GFX12__)
  __builtin_amdgcn_s_waitcnt(0xC07F);
#endif
  out[ID] = 0;
}

// unknown-intrinsic, unavailable-overload, unavailable-image-mode: intrinsics that are declared by their
// assembler names, as Composable Kernel does, with and without a suffix.
typedef int Ints8 __attribute__((ext_vector_type(8)));
DEVICE float buffer_add(float, Ints4, int, int, int) __asm("llvm.amdgcn.raw.buffer.atomic.fadd.f32");
DEVICE int first_lane(int) __asm("llvm.amdgcn.readfirstlane");
DEVICE Halves4 texel(int, short, short, Ints8, int, int) __asm("llvm.amdgcn.image.load.2d.v4f16.i16");
KERNEL by_assembler_name(float *out, Ints4 buffer, Ints8 image) {
  out[ID] = buffer_add(out[ID], buffer, 4 * first_lane(ID), 0, 0);
#if defined(__GFX11__) || defined(__gfx1201__)
  out[ID] += texel(15, ID, 0, image, 0, 0)[3];
#endif
}

// already-structurized: loops that lanes leave one by one. llc has yet to mark them.
KERNEL divergent_loops(int *out) {
  for (int i = 0; i < out[ID]; i++)
    if (out[i] == ID) break;
    else if (i & 1) out[i]++;
}

// too-many-shader-registers, invalid-chain-call: HIP has no shaders, and its arguments may go to the stack.
#define EIGHT(f, n) f(n##0), f(n##1), f(n##2), f(n##3), f(n##4), f(n##5), f(n##6), f(n##7)
#define PARAMETER(name) Floats8 name
#define ARGUMENT(name) p[ID]
DEVICE __attribute__((noinline)) float of_many(EIGHT(PARAMETER, a), EIGHT(PARAMETER, b), EIGHT(PARAMETER, c)) {
  return a0[0] + c7[7];
}
KERNEL many_arguments(Floats8 *p) { p[ID][0] = of_many(EIGHT(ARGUMENT, a), EIGHT(ARGUMENT, b), EIGHT(ARGUMENT, c)); }

// reserved-tensor-group: the last group that gfx1250 does have is in use.
#if defined(__gfx1250__)
KERNEL tensor_copy(Ints4 first, Ints8 second, Ints4 third, Ints4 fourth) {
  __builtin_amdgcn_tensor_load_to_lds(first, second, third, fourth, 0);
}
#endif
