// Near misses of the rules on attributes, conventions and casts. Every kernel is valid.
#include "hip.h"

// missing-convergent: the optimiser drops the attribute from helpers that do not need it.
static __device__ __noinline__ int vote(int x) { return __builtin_popcountl(ballot(x)); }
static __device__ __noinline__ int wraps_vote(int x) { return vote(x) + 1; }
static __device__ __noinline__ int own_lane(int x) { return x + lane(); }
static __device__ __noinline__ int never_votes(int x) { if (sizeof(x) == 3) return vote(x); return x * 3; }
__global__ void helpers(int *out) { out[thread_x()] = wraps_vote(out[0]) + own_lane(out[1]) + never_votes(out[2]); }

// stale-attribute: the optimiser marks what each function never reads.
static __device__ __noinline__ unsigned id_along(int axis) { return axis ? thread_y() : thread_x(); }
static __device__ __noinline__ unsigned deep_size(int depth) { return depth ? deep_size(depth - 1) * 3 : block_dim_y(); }
__global__ void reads_x_only(int *out) { out[id_along(0)] = 1; }
__global__ void reads_y(int *out, int axis) { out[id_along(axis)] = deep_size(axis); }
__global__ void reads_through_pointer(int *out, int axis) {
  unsigned (*read)(int) = axis ? id_along : deep_size;
  out[read(axis)] = 1;
}

// calling-convention-mismatch: the optimiser gives internal functions the fast convention.
static __device__ __noinline__ __attribute__((cold)) void rarely(int *out) { out[7] = 1; }
__global__ void calls_cold(int *out, int n) { if (n) rarely(out); }

// illegal-address-space-cast: inlining puts a pointer to one memory into the cast for another.
static __device__ void add_anywhere(int *at) {
  if (__builtin_amdgcn_is_shared(at)) *(LDS int *)at += 1;
  else if (!__builtin_amdgcn_is_private(at)) *(GLOBAL int *)at += 1;
  else *at += 1;
}
static __device__ void add_as_told(int *at, bool is_in_lds) {
  LDS int *in_lds = (LDS int *)at;
  GLOBAL int *in_global = (GLOBAL int *)at;
  if (is_in_lds) *in_lds += 1; else *in_global += 2;
}
__device__ int total;
__global__ void casts(int *out, bool use_lds) {
  __shared__ int count;
  int own = 0;
  if (thread_x()) return;
  count = 0;
  add_anywhere(&count);
  add_anywhere(&own);
  add_anywhere(&total);
  add_as_told(use_lds ? &count : &total, use_lds);
  *out = count + own;
}

// work-group-size-conflict and function-removed.
__global__ void __attribute__((amdgpu_flat_work_group_size(1024, 1024))) largest(int *out) { *out = 1; }
__global__ void __launch_bounds__(1) smallest(int *out) { *out = 1; }
static __device__ __noinline__ __attribute__((target("gfx12-insts"))) void for_newer_gpu(int *out) { *out = 2; }
__global__ void dispatches(int *out, bool is_newer) { if (is_newer) for_newer_gpu(out); }
