// The little of HIP that these kernels need, spelled as its headers spell it.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define KERNEL extern "C" __global__ void
#define GROUP_OF(n) __attribute__((amdgpu_flat_work_group_size(n, n)))
#define LAUNCH_BOUNDS(n) __attribute__((amdgpu_flat_work_group_size(1, n)))

extern "C" __device__ __attribute__((const)) unsigned long __ockl_get_local_id(unsigned);
extern "C" __device__ __attribute__((const)) unsigned long __ockl_get_local_size(unsigned);
extern "C" __device__ __attribute__((const)) unsigned long __ockl_get_group_id(unsigned);
extern "C" __device__ __attribute__((const)) unsigned long __ockl_get_num_groups(unsigned);
#define TX ((int)__ockl_get_local_id(0))
#define TY ((int)__ockl_get_local_id(1))
#define SIZE ((int)__ockl_get_local_size(0))
#define BX ((int)__ockl_get_group_id(0))
#define GROUPS ((int)__ockl_get_num_groups(0))
#define GID (BX * SIZE + TX)
#if defined(__GFX9__)
#define WAVE 64
#else
#define WAVE 32
#endif

__device__ inline void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
__device__ inline int lane_id() { return __builtin_amdgcn_mbcnt_hi(-1, __builtin_amdgcn_mbcnt_lo(-1, 0)); }
__device__ inline int shfl(int value, int lane) { return __builtin_amdgcn_ds_bpermute(lane << 2, value); }
__device__ inline int shfl_xor(int value, int mask) { return shfl(value, lane_id() ^ mask); }
__device__ inline int shfl_down(int value, int delta) {
  int lane = lane_id();
  return shfl(value, lane + delta < WAVE ? lane + delta : lane);
}
__device__ inline int atomic_add(int *address, int value) {
  return __hip_atomic_fetch_add(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
