// Near misses of waterfall-loop, divergent-scalar-operand and divergent-asm-operand.
// Each kernel is valid, unless its name starts with `wrong_`.
#include "hip.h"

#define READ_LANE(out, index) ((out)[thread_x()] = __builtin_amdgcn_readlane((out)[thread_x()], index))
#define FIRST(value) __builtin_amdgcn_readfirstlane(value)
#ifdef __gfx942__
#define FLAGS 0x27000
#else
#define FLAGS 0x31027000
#endif
#define BUFFER(base) __builtin_amdgcn_make_buffer_rsrc(base, 0, 4096, FLAGS)
#define LOAD(buffer, scalar_offset) __builtin_amdgcn_raw_buffer_load_b32(buffer, thread_x() * 4, scalar_offset, 0)

__global__ void wave_index(int *out) { READ_LANE(out, thread_x() / wave_size()); }
__global__ void row_index(int *out) { READ_LANE(out, thread_y()); }
__global__ void block_index(int *out) { READ_LANE(out, global_x() / block_dim_x() % 32); }
__global__ void index_of_wave(int *out, const int *in) { READ_LANE(out, in[thread_x() / 64]); }
__global__ void broadcast_index(int *out, const int *in) { READ_LANE(out, shuffle(in[thread_x()], 0)); }
__global__ void leader_index(int *out, const int *in) { READ_LANE(out, __builtin_ctzl(ballot(in[thread_x()]))); }
__global__ void agreed_index(int *out, const int *in) {
  int index = in[thread_x()];
  if (all(index == FIRST(index))) READ_LANE(out, index);
}
__global__ void assumed_index(int *out, const int *in, int same) {
  int index = in[thread_x()];
  __builtin_assume(index == same);
  READ_LANE(out, index);
}
__global__ void own_waterfall(int *out, const int *in) {
  int index = in[thread_x()];
  for (unsigned long left = ballot(true); left;) {
    bool is_mine = index == __builtin_amdgcn_readlane(index, __builtin_ctzl(left));
    left &= ~ballot(is_mine);
    if (is_mine) READ_LANE(out, index);
  }
}
static __device__ const int first_lanes[4] = {0, 0, 8, 8};
__global__ void __launch_bounds__(128) index_from_table(int *out) { READ_LANE(out, first_lanes[thread_x() / 32]); }

#ifdef __gfx942__
// The hardware adds four bytes for each lane to the first lane's LDS address, which is what each lane passes.
__global__ void copy_to_own_slot(int *out, int *in) {
  __shared__ int tile[1024];
  __builtin_amdgcn_global_load_lds((GLOBAL int *)in + thread_x(), (LDS int *)tile + thread_x(), 4, 0, 0);
  __syncthreads();
  out[thread_x()] = tile[thread_x() ^ 1];
}
#endif

__global__ void buffer_of_block(int *out, int *in) { out[thread_x()] = LOAD(BUFFER(in + block_x() * 1024), 0); }
__global__ void offset_of_wave(int *out, int *in) { out[thread_x()] = LOAD(BUFFER(in), FIRST(thread_x() / 64 * 256)); }
__global__ void offset_of_pass(int *out, int *in, int n) {
  for (int pass = 0; pass < n; pass++) out[thread_x()] += LOAD(BUFFER(in), pass * 256);
}
static __device__ int load_at(int *in, int offset) { return LOAD(BUFFER(in), offset); }
__global__ void offset_through_helper(int *out, int *in, int n) { out[thread_x()] = load_at(in, n); }
__global__ void offset_of_block_size(int *out, int *in) { out[thread_x()] = LOAD(BUFFER(in), FIRST(block_dim_x() * 4)); }

__global__ void assembly_on_argument(int n) { asm volatile("s_mov_b32 m0, %0" ::"s"(n + __builtin_amdgcn_workgroup_id_x())); }
__global__ void assembly_on_first_lane() { asm volatile("s_mov_b32 m0, %0" ::"s"(FIRST(thread_x()))); }
__global__ void assembly_on_ballot(const int *in) { asm volatile("s_mov_b64 vcc, %0" ::"s"(__builtin_amdgcn_ballot_w64(in[thread_x()]))); }

__global__ void wrong_index(int *out) { READ_LANE(out, thread_x() ^ 1); }
__global__ void wrong_offset(int *out, int *in) { out[thread_x()] = LOAD(BUFFER(in), thread_x() * 8); }
__global__ void wrong_assembly() { asm volatile("s_mov_b32 m0, %0" ::"s"(thread_x())); }
