// Near misses of divergent-barrier. Each kernel is valid, unless its name starts with `wrong_`.
#include "hip.h"

// The launch's own sizes.
__global__ void padded_loop(int *out, unsigned n) {
  unsigned end = (n + block_dim_x() - 1) / block_dim_x() * block_dim_x();
  for (unsigned i = thread_x(); i < end; i += block_dim_x()) STEP(out);
}
__global__ void padded_grid_loop(int *out, unsigned n) {
  unsigned stride = grid_dim_x() * block_dim_x();
  for (unsigned i = global_x(); i < (n + stride - 1) / stride * stride; i += stride) STEP(out);
}
__global__ void inside_block(int *out) { if (thread_x() < block_dim_x()) STEP(out); }
__global__ void inside_grid(int *out) { if (global_x() < grid_dim_x() * block_dim_x()) STEP(out); }
__global__ void inside_rows(int *out) {
  if (thread_y() * block_dim_x() + thread_x() < block_dim_x() * block_dim_y()) STEP(out);
}
__global__ void block_of_global_id(int *out, unsigned blocks) {
  if (global_x() / block_dim_x() < blocks) STEP(out);
}
__global__ void first_wave(int *out) { if (thread_x() < wave_size()) STEP(out); }
__global__ void __launch_bounds__(64) bounded(int *out) { if (thread_x() < 100) STEP(out); }
__global__ void square_tile(int *out, int tiles) {
  for (int k = thread_x(); k < 16 * tiles; k += 16) { out[thread_y() * 16 + k] += 1; __syncthreads(); }
}
__global__ void wave_roles(int *out) { if (thread_x() < 128) out[3] = out[thread_x()]; else STEP(out); }

// Preconditions that the source states.
__global__ void assumed(int *out, unsigned n) {
  __builtin_assume(n % 64 == 0);
  if (thread_x() < n) STEP(out);
}
__global__ void assumed_id(int *out) {
  unsigned id = thread_x();
  __builtin_assume(id < 64);
  if (id < 100) STEP(out);
}
__global__ void asserted(int *out, unsigned n) {
  assert(n > 0 && n % 64 == 0);
  if (thread_x() < n) STEP(out);
}
__global__ void trapped(int *out, unsigned n) {
  if (n < block_dim_x()) __builtin_trap();
  if (thread_x() < n) STEP(out);
}
static __device__ __noinline__ void require_whole_waves(unsigned n) { if (n % 64) __builtin_trap(); }
__global__ void checked_by_helper(int *out, unsigned n) {
  require_whole_waves(n);
  if (thread_x() < n) STEP(out);
}
static __device__ __noinline__ bool is_whole(unsigned n) { if (n % 64) return false; return true; }
__global__ void tested_by_helper(int *out, unsigned n) {
  if (is_whole(n) && thread_x() < n) STEP(out);
}
__global__ void one_of_three_sizes(int *out, unsigned n) {
  if (n == 64 || n == 192 || n == 512) { if (thread_x() < n) STEP(out); }
}
__global__ void switched(int *out, unsigned n) {
  switch (n) { case 64: case 320: case 640: if (thread_x() < n) STEP(out); }
}
__global__ void full_blocks_only(int *out, unsigned n) {
  if ((block_x() + 1) * block_dim_x() <= n) { if (global_x() < n) STEP(out); }
}
struct Shape { unsigned rows, columns; };
__global__ void tested_field(int *out, const Shape *shape) {
  if (shape->rows % 64) return;
  out[0] = 1;
  if (thread_x() < shape->rows) STEP(out);
}

// Values that are not free to be anything.
static __device__ const int roles[8] = {0, 0, 1, 1, 0, 0, 2, 2};
__constant__ int limits[2] = {64, 256};
__global__ void __launch_bounds__(256) role_table(int *out) { if (roles[thread_x() / 32] == 1) STEP(out); }
__global__ void limit_table(int *out, int kind) { if (thread_x() < limits[kind]) STEP(out); }
__global__ void bound_in_lds(int *out, unsigned n) {
  __shared__ unsigned bound;
  if (thread_x() == 0) bound = (n + 63) & ~63;
  __syncthreads();
  if (thread_x() < bound) STEP(out);
}
__global__ void bound_in_scratch(int *out, unsigned *scratch, unsigned n) {
  if (thread_x() == 0) scratch[block_x()] = (n + 63) & ~63;
  __syncthreads();
  if (thread_x() < scratch[block_x()]) STEP(out);
}
__global__ void rounded_as_float(int *out, unsigned n) {
  if (thread_x() < (unsigned)(__builtin_ceilf(n / 64.f) * 64.f)) STEP(out);
}
extern __device__ unsigned round_up_to_waves(unsigned);
__global__ void rounded_elsewhere(int *out, unsigned n) { if (thread_x() < round_up_to_waves(n)) STEP(out); }
__global__ void clamped_data(int *out, const float *in) {
  if (__builtin_fminf(__builtin_fabsf(in[thread_x()]), 1.f) <= 1.f) STEP(out);
}
__global__ void voted(int *out, const int *in) {
  int mine = in[thread_x()];
  if (all(mine > 0)) { out[0] = 3; if (mine > 0) STEP(out); }
}
__global__ void ticket(int *out) {
  __shared__ unsigned taken;
  if (thread_x() == 0) taken = 0;
  __syncthreads();
  if (atomicAdd(&taken, 1) < 1024) STEP(out);
}
__global__ void polled(int *out, int *flag) { while (!atomicOr(flag, 0)) STEP(out); }

// Helpers, which see only what their callers let through.
static __device__ __noinline__ void below(int *out, unsigned id, unsigned n) { if (id < n) STEP(out); }
static __device__ __noinline__ void below_100(int *out, unsigned id) { if (id < 100) STEP(out); }
static __device__ __noinline__ void own_id_below_100(int *out) { if (thread_x() < 100) STEP(out); }
static __device__ __noinline__ void passes_on(int *out, unsigned id) { below_100(out, id); out[9] = 1; }
__global__ void caller_tests(int *out, unsigned n) { if (n % 64 == 0) below(out, thread_x(), n); }
__global__ void caller_assumes(int *out, unsigned n) { __builtin_assume(n >= 1024); below(out, thread_x(), n); }
__global__ void caller_relates(int *out, unsigned n) { below(out, thread_x() ^ n % 8, 1024 + n % 8); }
__global__ void caller_guards(int *out) { if (thread_x() < 64) passes_on(out, thread_x()); }
__global__ void __launch_bounds__(64) caller_is_small(int *out) { own_id_below_100(out); }

__global__ void wrong_early_return(int *out, unsigned n) {
  if (global_x() >= n) return;
  STEP(out);
  STEP(out);
}
__global__ void wrong_two_returns(int *out, unsigned width, unsigned height) {
  if (thread_x() >= width || thread_y() >= height) return;
  STEP(out);
  STEP(out);
}
__global__ void wrong_strided_loop(int *out, unsigned n) {
  for (unsigned i = thread_x(); i < n; i += block_dim_x()) STEP(out);
}
__global__ void wrong_reduction(int *out) {
  for (unsigned half = block_dim_x() / 2; half > 0; half /= 2)
    if (thread_x() < half) STEP(out);
}
__global__ void wrong_by_data(int *out, const float *in) { if (in[thread_x()] * 2.f > 1.f) STEP(out); }
__global__ void wrong_despite_assumption(int *out, unsigned n) {
  __builtin_assume(n % 16 == 0);
  assert(n > 0);
  if (thread_x() < n) STEP(out);
}
__global__ void wrong_by_field(int *out, const Shape *shape) { if (thread_x() < shape->rows) STEP(out); }
static __device__ __noinline__ void wrong_helper(int *out, unsigned id, unsigned n) { if (id < n) STEP(out); }
__global__ void second_caller_is_careless(int *out, unsigned n) {
  wrong_helper(out, thread_x(), 128);
  wrong_helper(out, thread_x(), n);
}
__global__ void wrong_other_side(int *out, unsigned n) {
  if (thread_x() < n) out[3] = out[thread_x()]; else STEP(out);
}
