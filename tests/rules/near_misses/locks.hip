// Near misses of spin-lock-in-wave. Each kernel is valid, unless its name starts with `wrong_`.
#include "hip.h"

#define LOCKED(lock, out) do { while (atomicExch(lock, 1)) {} *(out) += 1; atomicExch(lock, 0); } while (0)

// Waiting for a flag, which the kernel clears afterwards.
__global__ void poll_by_or(int *flag) { while (!atomicOr(flag, 0)) {} __syncthreads(); *flag = 0; }
__global__ void poll_by_cas(int *flag) { while (!atomicCAS(flag, 0, 0)) {} __syncthreads(); *flag = 0; }
__global__ void poll_for_one(int *flag) { while (atomicCAS(flag, 1, 1) != 1) {} __syncthreads(); *flag = 0; }
__global__ void poll_and_mark(int *flag) { while (!(atomicOr(flag, 2) & 1)) {} __syncthreads(); *flag = 0; }
__global__ void poll_and_advance(int *flag) { while (!atomicCAS(flag, 1, 2)) {} __syncthreads(); *flag = 0; }
__global__ void take_a_token(int *tokens, int *out) { while (!atomicExch(tokens, 0)) {} out[thread_x()] = 1; }

// Each way to let one lane take the lock.
__global__ void by_thread(int *lock, int *out) { if (thread_x() == 0) LOCKED(lock, out); }
__global__ void by_lane(int *lock, int *out) { if (lane() == 0) LOCKED(lock, out); }
__global__ void by_remainder(int *lock, int *out) { if (thread_x() % wave_size() == 0) LOCKED(lock, out); }
__global__ void by_last(int *lock, int *out) { if (thread_x() == block_dim_x() - 1) LOCKED(lock, out); }
__global__ void by_tail(int *lock, int *out, unsigned n) { if (global_x() == n - 1) LOCKED(lock, out); }
__global__ void by_first_two_ids(int *lock, int *out) { if (thread_x() == 0 && thread_y() == 0) LOCKED(lock, out); }
__global__ void by_x_in_rows(int *lock, int *out) { if (thread_x() == 0) LOCKED(lock, out + thread_y()); }
__global__ void __launch_bounds__(1) by_only_item(int *lock, int *out) { LOCKED(lock, out); }
__global__ void by_owner(int *lock, int *out, const int *owner) { if (thread_x() == *owner) LOCKED(lock, out); }
__global__ void by_rank(int *lock, int *out, unsigned n) {
  if (thread_x() >= n) return;
  unsigned long active = ballot(true);
  if (__builtin_amdgcn_mbcnt_hi(active >> 32, __builtin_amdgcn_mbcnt_lo(active, 0)) == 0) LOCKED(lock, out);
}
__global__ void by_lowest_bit(int *lock, int *out, const int *in) {
  if (in[thread_x()] && lane() == __builtin_ctzl(ballot(true))) LOCKED(lock, out);
}
__global__ void by_mask_below(int *lock, int *out, const int *in) {
  bool wants = in[thread_x()];
  if ((ballot(wants) & ((1ul << lane()) - 1)) == 0 && wants) LOCKED(lock, out);
}
__global__ void by_first_lane(int *lock, int *out, const int *in) {
  if (in[thread_x()] && thread_x() == __builtin_amdgcn_readfirstlane(thread_x())) LOCKED(lock, out);
}
__global__ void by_ticket(int *lock, int *out, int *tickets) { if (atomicAdd(tickets, 1) == 0) LOCKED(lock, out); }
__global__ void in_turn(int *lock, int *out) {
  for (unsigned turn = 0; turn < wave_size(); turn++) if (lane() == turn) LOCKED(lock, out);
}
static __device__ __noinline__ void locked(int *lock, int *out) { LOCKED(lock, out); }
__global__ void by_caller(int *lock, int *out) { if (thread_x() == 0) locked(lock, out); }

__global__ void lock_for_each(int *locks, int *out) { LOCKED(locks + thread_x(), out); }

__global__ void wrong_exchange(int *lock, int *out) { LOCKED(lock, out); }
__global__ void wrong_bit(int *lock, int *out) { while (atomicOr(lock, 4) & 4) {} *out += 1; atomicExch(lock, 0); }
__global__ void wrong_cas(int *lock, int *out) { while (atomicCAS(lock, 0, 1)) {} *out += 1; atomicExch(lock, 0); }
