// Kernels with one bug each. The comment above a kernel names the rule that must report it.
#include "hip.h"

// lds-race
KERNEL GROUP_OF(256) reduction_without_barrier(const int *in, int *out) {
  __shared__ int s[256];
  int t = TX;
  s[t] = in[t];
  __syncthreads();
  for (int step = 128; step > 0; step /= 2)
    if (t < step) s[t] += s[t + step];
  if (t == 0) *out = s[0];
}

// lds-race
KERNEL GROUP_OF(128) tile_overwritten_in_next_pass(const int *in, int *out, int passes) {
  __shared__ int s[128];
  int t = TX, sum = 0;
  for (int pass = 0; pass < passes; pass++) {
    s[t] = in[pass * 128 + t];
    __syncthreads();
    sum += s[127 - t];
  }
  out[t] = sum;
}

// lds-race
KERNEL GROUP_OF(128) unrolled_eight_times(const int *in, int *out) {
  __shared__ int s[128];
  int t = TX, sum = 0;
#pragma unroll
  for (int pass = 0; pass < 8; pass++) {
    s[t] = in[pass * 128 + t];
    __syncthreads();
    sum += s[127 - t];
  }
  out[t] = sum;
}

// lds-race
KERNEL GROUP_OF(128) after_a_sequence_of_a_batch(const long *offsets, const int *in, int *out) {
  __shared__ int s[128];
  int t = TX, sum = 0;
  for (long start = offsets[BX]; start < offsets[BX + 1]; start += 128) sum += in[start + t];
  s[t] = sum;
  out[t] = s[127 - t];
}

// lds-race
KERNEL GROUP_OF(128) double_buffer_of_the_wrong_turn(const int *in, int *out, int passes) {
  __shared__ int s[2][128];
  int t = TX, sum = 0;
  s[1][t] = 0;
  for (int pass = 0; pass < passes; pass++) {
    s[pass & 1][t] = in[pass * 128 + t];
    __syncthreads();
    sum += s[(pass + 1) & 1][127 - t];
  }
  out[t] = sum;
}

// lds-race
KERNEL GROUP_OF(256) counter_cleared_without_barrier(const int *in, int *out) {
  __shared__ int count;
  if (TX == 0) count = 0;
  atomic_add(&count, in[TX]);
  __syncthreads();
  out[TX] = count;
}

// lds-race
KERNEL GROUP_OF(256) guarded_by_the_end_of_the_data(const int *in, int *out, int n) {
  __shared__ int s[256];
  int t = TX, i = BX * 256 + t;
  if (i < n) s[t] = in[i];
  if (i < n) out[i] = s[t ^ 64];
}

// lds-race
KERNEL GROUP_OF(256) only_in_one_mode(const int *in, int *out, int mode) {
  __shared__ int s[256];
  s[TX] = in[TX];
  if (mode == 3) out[TX] = s[255 - TX];
}

// lds-race
KERNEL no_size_makes_it_right(const int *in, int *out) {
  __shared__ int s[256];
  s[TX] = in[TX];
  out[TX] = s[255 - TX];
}

// lds-race
KERNEL tile_of_rows(const int *in, int *out) {
  __shared__ int tile[16][17];
  tile[TY][TX] = in[TY * 16 + TX];
  out[TY * 16 + TX] = tile[15 - TX][15 - TY];
}

__device__ __attribute__((noinline)) int neighbour(int *s, int value) {
  s[TX] = value;
  return s[(TX + 1) % 128];
}

// lds-race
KERNEL GROUP_OF(128) in_a_callee(const int *in, int *out) {
  __shared__ int s[128];
  out[TX] = neighbour(s, in[TX]);
}

// barrier-without-fence
KERNEL GROUP_OF(256) bare_barrier(const int *in, int *out) {
  __shared__ int s[256];
  int t = TX;
  s[t] = in[t];
  __builtin_amdgcn_s_barrier();
  out[t] = s[255 - t];
}

// out-of-bounds
KERNEL GROUP_OF(256) halo_past_the_end(const int *in, int *out) {
  __shared__ int s[256];
  s[TX] = in[TX];
  __syncthreads();
  out[TX] = s[TX] + s[TX + 1];
}

// out-of-bounds
KERNEL GROUP_OF(64) private_array_too_short(const int *in, int *out) {
  volatile int own[4] = {};
  own[TX % 5] = in[TX];
  out[TX] = own[TX % 4];
}

// uninitialised-read
KERNEL GROUP_OF(256) histogram_never_cleared(const int *in, int *out, int n) {
  __shared__ int bins[256];
  for (int i = TX; i < n; i += 256) atomic_add(&bins[in[i] & 255], 1);
  __syncthreads();
  out[TX] = bins[TX];
}

// uninitialised-read
KERNEL GROUP_OF(256) more_partial_sums_than_waves(const int *in, int *out) {
  __shared__ int partial[16];
  if (TX % WAVE == 0) partial[TX / WAVE] = in[TX];
  __syncthreads();
  int sum = 0;
  for (int wave = 0; wave < 16; wave++) sum += partial[wave];
  out[TX] = sum;
}

// absent-lane
KERNEL GROUP_OF(WAVE + 24) partial_wave(const int *in, int *out) {
  int sum = in[TX];
  for (int mask = WAVE / 2; mask > 0; mask /= 2) sum += shfl_xor(sum, mask);
  out[TX] = sum;
}

// absent-lane
KERNEL GROUP_OF(64) shuffle_under_a_branch(const int *in, int *out) {
  if (TX % 2 == 0) out[TX] = shfl_xor(in[TX], 1);
}
