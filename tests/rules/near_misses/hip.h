// Enough of HIP to compile kernels without ROCm. As in its headers, the ids come through small functions.
#define __global__ extern "C" __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __noinline__ __attribute__((noinline))
#define __launch_bounds__(most) __attribute__((amdgpu_flat_work_group_size(1, most)))
#define LDS __attribute__((address_space(3)))
#define GLOBAL __attribute__((address_space(1)))

extern "C" __device__ void __assert_fail(const char *);
#define assert(condition) ((condition) ? (void)0 : __assert_fail(#condition))

#ifdef IDS_FROM_LIBRARY
extern "C" {
__device__ __attribute__((const)) unsigned long __ockl_get_local_id(unsigned);
__device__ __attribute__((const)) unsigned long __ockl_get_group_id(unsigned);
__device__ __attribute__((const)) unsigned long __ockl_get_local_size(unsigned);
__device__ __attribute__((const)) unsigned long __ockl_get_num_groups(unsigned);
}
static __device__ unsigned thread_x() { return __ockl_get_local_id(0); }
static __device__ unsigned thread_y() { return __ockl_get_local_id(1); }
static __device__ unsigned block_x() { return __ockl_get_group_id(0); }
static __device__ unsigned block_dim_x() { return __ockl_get_local_size(0); }
static __device__ unsigned block_dim_y() { return __ockl_get_local_size(1); }
static __device__ unsigned grid_dim_x() { return __ockl_get_num_groups(0); }
#else
static __device__ unsigned thread_x() { return __builtin_amdgcn_workitem_id_x(); }
static __device__ unsigned thread_y() { return __builtin_amdgcn_workitem_id_y(); }
static __device__ unsigned block_x() { return __builtin_amdgcn_workgroup_id_x(); }
static __device__ unsigned block_dim_x() { return __builtin_amdgcn_workgroup_size_x(); }
static __device__ unsigned block_dim_y() { return __builtin_amdgcn_workgroup_size_y(); }
static __device__ unsigned grid_dim_x() { return __builtin_amdgcn_grid_size_x() / block_dim_x(); }
#endif

static __device__ unsigned global_x() { return block_x() * block_dim_x() + thread_x(); }
static __device__ unsigned wave_size() { return __builtin_amdgcn_wavefrontsize(); }
static __device__ unsigned lane() {
  return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
}
static __device__ unsigned long ballot(bool vote) { return __builtin_amdgcn_ballot_w64(vote); }
static __device__ bool all(bool vote) { return ballot(!vote) == 0; }
static __device__ int shuffle(int value, int from) { return __builtin_amdgcn_ds_bpermute(from << 2, value); }
static __device__ void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// The barrier keeps work on both sides, so that the optimiser leaves it where it is.
#define STEP(out) do { (out)[thread_x()] += 1; __syncthreads(); (out)[thread_x() + 1024] += 2; } while (0)

#define atomicAdd(at, value) __atomic_fetch_add(at, value, __ATOMIC_RELAXED)
#define atomicOr(at, value) __atomic_fetch_or(at, value, __ATOMIC_ACQUIRE)
#define atomicExch(at, value) __atomic_exchange_n(at, value, __ATOMIC_ACQ_REL)
#define atomicCAS(at, expected, value) __sync_val_compare_and_swap(at, expected, value)
