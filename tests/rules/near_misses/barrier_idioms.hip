// Common ways to write around a barrier. Each kernel is valid, unless its name starts with `wrong_`.
#include "hip.h"

extern "C" __device__ void report(int);
extern "C" __device__ __attribute__((noreturn)) void abort();

// Lanes that part and meet again.
__global__ void persistent(int *out, int *queue, int n) {
  __shared__ int job;
  for (;;) { if (thread_x() == 0) job = atomicAdd(queue, 1); __syncthreads(); if (job >= n) break; STEP(out); }
}
__global__ void skips_rest_of_pass(int *out, int n) {
  for (int i = 0; i < n; i++) { STEP(out); if (out[thread_x()] & 1) continue; out[thread_x()] = i; }
}
__global__ void skips_in_while(int *out, int n) {
  while (n--) { STEP(out); if (out[thread_x()] & 1) continue; out[thread_x()] = n; }
}
__global__ void aborts(int *out) { if (out[thread_x()] < 0) { report(1); abort(); } STEP(out); }
__global__ void traps_in_loop(int *out) { for (int i = 0; i < thread_x(); i++) if (out[i] < 0) __builtin_trap(); STEP(out); }

// Bounds that whole waves meet together.
__global__ void wide_bound(int *out, unsigned long blocks) {
  if ((unsigned long)block_x() * block_dim_x() + thread_x() < blocks * block_dim_x()) STEP(out);
}
__global__ void from_tile_start(int *out, int n) {
  for (int i = global_x(); i - (int)thread_x() < n; i += block_dim_x() * grid_dim_x()) STEP(out);
}
__global__ void fixed_size(int *out) { for (unsigned i = thread_x(); i < 4096; i += block_dim_x()) STEP(out); }
__global__ void rounded_by_mask(int *out, unsigned n) {
  unsigned end = (n + block_dim_x() - 1) & ~(block_dim_x() - 1);
  for (unsigned i = thread_x(); i < end; i += block_dim_x()) STEP(out);
}
__global__ void row_of_wave(int *out, const int *starts) {
  int row = global_x() / wave_size();
  for (int i = starts[row]; i < starts[row + 1]; i++) STEP(out);
}
__global__ void row_per_y(int *out, const int *lengths, int rows) {
  int row = block_x() * block_dim_y() + thread_y();
  if (row >= rows) return;
  for (int i = 0; i < lengths[row]; i++) STEP(out);
}
__global__ void reduced_maximum(int *out, const int *in) {
  int most = in[thread_x()];
  for (int step = wave_size() / 2; step; step /= 2) { int other = shuffle(most, lane() ^ step); most = other > most ? other : most; }
  for (int i = 0; i < most; i++) STEP(out);
}
__global__ void reduced_then_broadcast(int *out, const int *in) {
  int sum = in[thread_x()];
  for (int step = wave_size() / 2; step; step /= 2) sum += shuffle(sum, lane() + step);
  if (shuffle(sum, 0) > 0) STEP(out);
}
__global__ void until_all_done(int *out, const int *in) {
  int left = in[thread_x()];
  while (ballot(left > 0)) { if (left > 0) left--; STEP(out); }
}

// Tests that hold in every lane.
__global__ void both_tests(int *out, unsigned n) {
  bool inside = thread_x() < n;
  if (inside) out[thread_x()] = 1;
  if (inside || thread_x() >= n) STEP(out);
}
__global__ void clamped_id(int *out, unsigned n) {
  if (n == 0) return;
  unsigned id = thread_x() < n ? thread_x() : n - 1;
  if (id < n) STEP(out);
}
__global__ void remainder(int *out, unsigned n) { if (thread_x() % n < n) STEP(out); }
__global__ void never_negative(int *out, int n) { if (n >= 0 && (int)thread_x() + n >= 0) STEP(out); }
__global__ void signed_index(int *out) { int i = global_x(); if (i < 0) return; STEP(out); }
struct Tile { unsigned first, count; __device__ bool holds(unsigned i) const { return i - first < count; } };
__global__ void through_method(int *out) { Tile t{block_x() * block_dim_x(), block_dim_x()}; if (t.holds(global_x())) STEP(out); }

// Memory that the kernel has written or spoken of.
static __device__ __noinline__ void count_of(unsigned *count, unsigned n) { *count = n * 64; }
__global__ void through_pointer(int *out, unsigned n) { unsigned c = 7; count_of(&c, n); if (thread_x() < c) STEP(out); }
static __device__ __noinline__ void clear(int *count) { *count = 0; }
__global__ void cleared_by_helper(int *out, int *flags) { clear(flags + thread_x()); if (flags[thread_x()] == 0) STEP(out); }
__global__ void cleared_by_memset(int *out, int *flags) { __builtin_memset(flags + thread_x() * 64, 0, 256); out[5] = 1; if (flags[thread_x() * 64 + 3] == 0) STEP(out); }
__global__ void raised_by_atomic(int *out, unsigned *flags) { atomicOr(flags + thread_x(), 1); __syncthreads(); if (flags[thread_x()] & 1) STEP(out); }
__global__ void assumed_data(int *out, const int *in) { int x = in[thread_x()]; __builtin_assume(x > 0); if (x > 0) STEP(out); }
__global__ void unreachable_data(int *out, const int *in) { int x = in[thread_x()]; if (x < 0) __builtin_unreachable(); if (x >= 0) STEP(out); }
__global__ void same_in_lambda(int *out, int n) { auto body = [&](int i) { if (i < n) STEP(out); }; body(block_x()); }
template <bool Checks> static __device__ void tile(int *out, unsigned n) { if (!Checks || thread_x() < n) out[thread_x()] = 1; STEP(out); }
__global__ void edge_tiles(int *out, unsigned n) { if ((block_x() + 1) * 256 <= n) tile<false>(out, n); else tile<true>(out, n); }

// Lanes part, but then none comes to the barrier.
static __device__ __noinline__ void maybe_sync(int *out, bool syncs) { out[thread_x()] += 1; if (syncs) __syncthreads(); }
static __device__ __noinline__ void passes_flag(int *out, bool syncs) { maybe_sync(out, syncs); out[2] = 1; }
__global__ void flag_two_deep(int *out) { if (thread_x() & 1) passes_flag(out, false); passes_flag(out, true); }
__global__ void flag_in_variable(int *out) { bool syncs = false; if (thread_x() & 1) maybe_sync(out, syncs); }
__global__ void flag_of_block(int *out, unsigned n) { bool full = n >= 1024; if (thread_x() < n) maybe_sync(out, full); }
__global__ void tested_twice(int *out, unsigned n) { if (thread_x() < n) { out[thread_x()] = 4; if (n >= 1024) STEP(out); } }
__global__ void tested_before(int *out, unsigned n, bool partial) { if (partial && thread_x() >= n) return; out[thread_x()] = 4; if (!partial) STEP(out); }
__global__ void no_lane_left(int *out) { if (thread_x() < 7) { out[1] = 1; if (thread_x() > 100) STEP(out); } }

__global__ void __launch_bounds__(32) wrong_in_one_wave(int *out, unsigned n) { if (thread_x() < n) STEP(out); }
__global__ void wrong_then_tested(int *out, unsigned n) {
  if (thread_x() < n) { out[thread_x()] = 4; if (n >= 100) STEP(out); }
}
__global__ void wrong_before_tiles(int *out, unsigned n, int tiles) {
  __shared__ int tile[1024];
  if (global_x() >= n) return;
  for (int k = 0; k < tiles; k++) {
    tile[thread_x()] = out[k];
    __syncthreads();
    if (tile[thread_x() ^ 1] > 0) out[thread_x()] += 1;
    __syncthreads();
    if (tile[0] < 0) break;
  }
}
__global__ void wrong_break(int *out, const int *in, int n) {
  for (int k = 0; k < n; k++) { if (in[thread_x() * n + k] < 0) break; STEP(out); }
  out[0] = 1;
}
__global__ void wrong_continue(int *out, const int *in, int n) {
  for (int k = 0; k < n; k++) { if (k * 48 + thread_x() >= n) continue; STEP(out); }
}
__global__ void wrong_with_flag_on(int *out) { if (thread_x() & 1) passes_flag(out, true); }
static __device__ __noinline__ int read(const int *in) { return in[thread_x()]; }
__global__ void wrong_by_helpers_data(int *out, const int *in) { if (read(in) > 0) STEP(out); }
