// Each kernel is followed by the remarks that it gets at -O2 on gfx942. Those with none are near misses.
#include "../../../execution/kernels/hip.h"

// The ids as they are once the device library is linked in, so that loops unroll as in a real build.
#undef TX
#undef BX
#undef SIZE
#define TX ((int)__builtin_amdgcn_workitem_id_x())
#define BX ((int)__builtin_amdgcn_workgroup_id_x())
#define SIZE ((int)__builtin_amdgcn_workgroup_size_x())
#define GID (BX * SIZE + TX)
typedef float float4 __attribute__((ext_vector_type(4)));
typedef float float16 __attribute__((ext_vector_type(16)));
typedef _Float16 half4 __attribute__((ext_vector_type(4)));
struct Point { float x, y, z; };
struct Particle { float position[3], velocity[3], mass, charge; };
struct Pixel { unsigned char red, green, blue, alpha; };

KERNEL grid_stride(const float *in, float *out, int n) {
  for (int i = GID; i < n; i += GROUPS * SIZE) out[i] = 2 * in[i];
}

KERNEL whole_records(const Particle *__restrict__ in, Particle *__restrict__ out) {
  Particle each = in[GID];
  for (int axis = 0; axis < 3; axis++) each.position[axis] += each.velocity[axis];
  out[GID] = each;
}

KERNEL whole_points(const Point *in, float *out) {
  Point each = in[GID];
  out[GID] = each.x + each.y + each.z;
}

KERNEL one_field(const Particle *in, float *out) { out[GID] = in[GID].mass; }
// uncoalesced-access: neighbouring lanes are 32 bytes apart

KERNEL pixels(const Pixel *in, unsigned char *out) {
  Pixel each = in[GID];
  out[GID] = (each.red + each.green + each.blue) / 3;
}

KERNEL own_chunk(const float *__restrict__ in, float *__restrict__ out) {
  float sum = 0;
  for (int i = 0; i < 32; i++) sum += in[GID * 32 + i];
  out[GID] = sum;
}

KERNEL own_row(const float *in, float *out, int width) {
  float sum = 0;
  for (int i = 0; i < width; i++) sum += in[GID * width + i];
  out[GID] = sum;
}
// uncoalesced-access: a multiple of `width` apart

KERNEL own_column(const float *in, float *out, int width, int height) {
  float sum = 0;
  for (int i = 0; i < height; i++) sum += in[i * width + GID];
  out[GID] = sum;
}

KERNEL stencil(const float *in, float *out, int width) {
  int at = BX * width + TX;
  out[at] = in[at - 1] + in[at + 1] + in[at - width] + in[at + width];
}

KERNEL leader_writes(const float *in, float *out, int stride) {
  if (TX % WAVE == 0) out[TX * stride] = in[GID];
}

KERNEL bytes_by_unsigned(const unsigned char *__restrict__ in, int *__restrict__ out, unsigned start) {
  int sum = 0;
  for (unsigned i = 0; i < 16; i++) sum += in[start + TX * 16 + i];
  out[GID] = sum;
}
// narrow-accesses: may wrap

KERNEL bytes_by_int(const unsigned char *__restrict__ in, int *__restrict__ out, int start) {
  int sum = 0;
  for (int i = 0; i < 16; i++) sum += in[start + TX * 16 + i];
  out[GID] = sum;
}

KERNEL copy_that_may_overlap(const float *in, float *out) {
  for (int i = 0; i < 8; i++) out[GID * 8 + i] = in[GID * 8 + i];
}
// narrow-accesses: 8 loads of 4 bytes each could be wide ones, but something between them
// narrow-accesses: 8 stores of 4 bytes each could be wide ones, but something between them

KERNEL copy_that_cannot_overlap(const float *__restrict__ in, float *__restrict__ out) {
  for (int i = 0; i < 8; i++) out[GID * 8 + i] = in[GID * 8 + i];
}

KERNEL ids_from_the_library(const float *__restrict__ in, float *__restrict__ out) {
#pragma unroll
  for (int i = 0; i < 8; i++) out[__ockl_get_local_id(0) * 8 + i] = in[__ockl_get_local_id(0) * 8 + i];
}

KERNEL each_element_tested(float *out, int count) {
  for (int i = 0; i < 4; i++)
    if (GID * 4 + i < count) out[GID * 4 + i] = 1;
}
// narrow-accesses: `count` is not known to be a multiple

KERNEL tested_once(float *out, int count) {
  if (GID * 4 + 3 < count)
    for (int i = 0; i < 4; i++) out[GID * 4 + i] = 1;
}

KERNEL tested_once_with_an_edge(float *out, int count) {
  if (GID * 4 + 3 < count)
    *(float4 *)(out + GID * 4) = 1;
  else
    for (int i = 0; i < 4; i++)
      if (GID * 4 + i < count) out[GID * 4 + i] = 1;
}

KERNEL GROUP_OF(64) wavefront(float *out) {
  __shared__ float cells[64 * 9];
#pragma unroll
  for (int step = 0; step < 8; step++) {
    cells[TX * 9 + step + 1] = cells[(TX ^ 1) * 9 + step] + 1;
    __syncthreads();
  }
  out[TX] = cells[TX];
}

#define TRANSPOSE(name, row, column) \
  KERNEL GROUP_OF(256) name(const float *in, float *out, int n) { \
    __shared__ float tile[32][row]; \
    int x = TX % 32, y = TX / 32; \
    for (int j = 0; j < 32; j += 8) tile[y + j][column(y + j, x)] = in[(y + j) * n + x]; \
    __syncthreads(); \
    for (int j = 0; j < 32; j += 8) out[(y + j) * n + x] = tile[x][column(x, y + j)]; \
  }
#define PLAIN(row, column) (column)
#define SWIZZLED(row, column) ((column) ^ (row))
TRANSPOSE(transpose, 32, PLAIN)
// lds-bank-conflict: pad each row from 128 to 132 bytes to remove it
TRANSPOSE(transpose_padded, 33, PLAIN)
TRANSPOSE(transpose_swizzled, 32, SWIZZLED)

KERNEL GROUP_OF(256) halving_sum(float *data) {
  __shared__ float sums[256];
  sums[TX] = data[GID];
  for (int half = 128; half; half /= 2) {
    __syncthreads();
    if (TX < half) sums[TX] += sums[TX + half];
  }
  if (TX == 0) data[BX] = sums[0];
}

KERNEL GROUP_OF(256) doubling_sum(float *data, int count) {
  __shared__ float sums[512];
  sums[TX] = data[GID], sums[TX + 256] = data[GID + 256];
  for (int step = 1; step < count; step *= 2) {
    __syncthreads();
    int at = 2 * step * TX;
    if (at < count) sums[at] += sums[at + step];
  }
  if (TX == 0) data[BX] = sums[0];
}
// lds-bank-conflict: 2-way bank conflict in its first pass

KERNEL GROUP_OF(64) matrix_epilogue(const half4 *a, const half4 *b, float *out, int stride) {
  float16 sum = __builtin_amdgcn_mfma_f32_32x32x8f16(a[TX], b[TX], float16(0), 0, 0, 0);
  for (int i = 0; i < 16; i++) out[TX % 32 * stride + i / 4 * 8 + TX / 32 * 4 + i % 4] = sum[i];
}

KERNEL unravel_wide(float *out, unsigned long start, unsigned long width) { out[(start + GID) % width] = 1; }
// wide-division: a 64-bit `urem`

KERNEL unravel_narrow(float *out, unsigned start, unsigned width) { out[(start + GID) % width] = 1; }

__device__ __attribute__((noinline)) float length(const Point &point) { return point.x + point.y + point.z; }
__device__ __attribute__((noinline)) float length_of_value(Point point) { return point.x + point.y + point.z; }

KERNEL by_reference(float *out) { out[GID] = length({out[0], out[1], out[2]}); }
// scratch-array: its address is passed to

KERNEL by_value(float *out) { out[GID] = length_of_value({out[0], out[1], out[2]}); }
