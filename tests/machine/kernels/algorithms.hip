// Kernels that between them use most of what clang emits for HIP. All are correct.
#include "../../execution/kernels/hip.h"
#define __constant__ __attribute__((constant))
#define NOINLINE __attribute__((noinline))
#define GID (BX * SIZE + TX)
#define ATOMIC(update, address, value) \
  __hip_atomic_fetch_##update(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)
extern "C" __device__ float __ocml_exp_f32(float);
extern "C" __device__ double __ocml_cbrt_f64(double);

// Ragged tiles, and a work-group of two dimensions.
KERNEL tiled_matmul(const float *a, const float *b, float *c, int n) {
  __shared__ float left[8][9], right[8][9];
  int row = __builtin_amdgcn_workgroup_id_y() * 8 + TY, column = BX * 8 + TX;
  float sum = 0;
  for (int start = 0; start < n; start += 8) {
    left[TY][TX] = row < n && start + TX < n ? a[row * n + start + TX] : 0;
    right[TY][TX] = column < n && start + TY < n ? b[(start + TY) * n + column] : 0;
    __syncthreads();
    for (int k = 0; k < 8; k++) sum += left[TY][k] * right[k][TX];
    __syncthreads();
  }
  if (row < n && column < n) c[row * n + column] = sum;
}

// LDS that is allocated at launch.
KERNEL bitonic_sort(long *data) {
  extern __shared__ long keys[];
  keys[TX] = data[TX];
  for (int size = 2; size <= SIZE; size *= 2)
    for (int distance = size / 2; distance; distance /= 2) {
      __syncthreads();
      int other = TX ^ distance;
      if (other > TX && (keys[TX] > keys[other]) == !(TX & size)) {
        long own = keys[TX];
        keys[TX] = keys[other];
        keys[other] = own;
      }
    }
  __syncthreads();
  data[TX] = keys[TX];
}

// A vote and one atomic for each wave, with a last wave that is partly empty.
KERNEL keep_positive(const int *in, int *out, int *count) {
  bool keep = in[GID] > 0;
  unsigned long votes = __builtin_amdgcn_ballot_w64(keep);
  int start = 0;
  if (lane_id() == 0) start = ATOMIC(add, count, __builtin_popcountl(votes));
  start = __builtin_amdgcn_readfirstlane(start);
  if (keep) out[start + __builtin_popcountl(votes & ((1ul << lane_id()) - 1))] = in[GID];
}

NOINLINE __device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
KERNEL recursion(int *data) { data[TX] = fibonacci(data[TX]); }

struct Shape {
  float size;
  __device__ virtual float area() const = 0;
};
struct Square : Shape {
  __device__ float area() const override { return size * size; }
};
struct Triangle : Shape {
  __device__ float area() const override { return size * size / 2; }
};
NOINLINE __device__ float area_of(const Shape &shape) { return shape.area(); }
KERNEL virtual_calls(float *data) {
  Square square;
  Triangle triangle;
  Shape *shape = TX % 3 ? (Shape *)&square : &triangle;
  shape->size = data[TX];
  data[TX] = area_of(*shape);
}

struct Window {
  int values[20];
  short count;
};
NOINLINE __device__ Window sorted(Window window) {
  for (int i = 1; i < window.count; i++)
    for (int j = i; j && window.values[j] < window.values[j - 1]; j--) {
      int moved = window.values[j];
      window.values[j] = window.values[j - 1];
      window.values[j - 1] = moved;
    }
  return window;
}
// A struct that is passed and returned by value. The caller's copy must not change.
KERNEL median(const int *in, int *out) {
  Window window = {};
  window.count = 3 + TX % 5;
  for (int i = 0; i < window.count; i++) window.values[i] = in[TX + i];
  out[TX] = sorted(window).values[window.count / 2] - window.values[0];
}

__constant__ unsigned char program[] = {0, 2, 1, 3, 0, 4, 2, 5};
// A switch on which the lanes part, a constant table, and early exits.
KERNEL interpreter(unsigned *data) {
  unsigned value = data[TX];
  for (int step = TX % 8;; step++) switch (program[step]) {
      case 0: value += 7; break;
      case 1: value = __builtin_rotateleft32(value, 5); [[fallthrough]];
      case 2: value ^= value >> 3; break;
      case 3: if (value & 1) continue; value = __builtin_bswap32(value); break;
      case 4: if (value % 3 == 0) return; break;
      default: data[TX] = value; return;
    }
}

KERNEL hash_set(const unsigned *keys, unsigned *table, unsigned *extremes, double *sum) {
  unsigned key = keys[GID];
  for (unsigned slot = key * 2654435761u % 251;; slot = (slot + 1) % 251) {
    unsigned found = 0;
    bool is_new = __hip_atomic_compare_exchange_strong(
        table + slot, &found, key, __ATOMIC_RELAXED, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
    if (is_new || found == key) break;
  }
  ATOMIC(min, extremes, key);
  ATOMIC(max, extremes + 1, key);
  ATOMIC(add, sum, (double)key);
}

KERNEL wide_integers(unsigned long *data, unsigned long modulus) {
  unsigned __int128 power = 1, base = data[TX];
  for (unsigned _BitInt(7) exponent = TX; exponent; exponent >>= 1, base = base * base % modulus)
    if (exponent & 1) power = power * base % modulus;
  data[TX] = power;
}

typedef _Float16 half4 __attribute__((ext_vector_type(4)));
KERNEL vectors(half4 *data, double *roots) {
  half4 own = data[TX];
  own = own.wzyx * (_Float16)2 + __builtin_elementwise_max(own, own.yxwz);
  own[TX % 4] = -own[(TX + 1) % 4];
  data[TX] = own;
  roots[TX] = __ocml_cbrt_f64(TX) + __ocml_exp_f32(TX / 64.f);
}

// One flat pointer that leads to LDS, private or global memory, depending on the lane.
NOINLINE __device__ void triple(int *value) { *value *= 3; }
KERNEL three_memories(int *data) {
  __shared__ int shared[96];
  int own = shared[TX] = data[TX];
  triple(TX % 3 == 0 ? &own : TX % 3 == 1 ? &shared[TX] : &data[TX]);
  data[TX] += 10 * own + 100 * shared[TX];
}

// Wave 0 waits in a loop for what the last wave sends it.
KERNEL message(int *data) {
  __shared__ int letter, is_sent;
  if (TX == 0) is_sent = 0;
  __syncthreads();
  if (TX < WAVE) {
    while (!__hip_atomic_load(&is_sent, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_WORKGROUP)) {}
    data[TX] = letter + TX;
  } else if (TX == SIZE - 1) {
    letter = data[TX];
    __hip_atomic_store(&is_sent, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_WORKGROUP);
  }
}

__device__ unsigned finished;
// The last work-group to finish adds up the others' sums. The sizes come from the implicit arguments.
KERNEL grid_sum(const int *in, int *sums, int n) {
  int sum = 0, size = __builtin_amdgcn_workgroup_size_x();
  for (int i = BX * size + TX; i < n; i += __builtin_amdgcn_grid_size_x()) sum += in[i];
  for (int distance = WAVE / 2; distance; distance /= 2) sum += shfl_xor(sum, distance);
  if (lane_id() == 0) ATOMIC(add, sums + 1 + BX, sum);
  __syncthreads();
  if (TX == 0 && __builtin_amdgcn_atomic_inc32(&finished, GROUPS, __ATOMIC_ACQ_REL, "agent") == GROUPS - 1)
    for (int i = 1; i <= GROUPS; i++) sums[0] += sums[i];
}

struct Parameters {
  const short *in;
  float *out;
  char shift;
  double scale;
};
// A struct as an argument of the kernel itself.
KERNEL by_value(Parameters parameters) {
  parameters.out[TX] = (parameters.in[TX] >> parameters.shift) * parameters.scale;
}

// Rows of different lengths, 16-bit indices, and a float atomic in LDS.
KERNEL sparse_rows(const int *starts, const unsigned short *columns, const float *x, float *y) {
  __shared__ float total;
  if (TX == 0) total = 0;
  __syncthreads();
  float sum = 0;
  for (int i = starts[TX]; i < starts[TX + 1]; i++) sum += x[columns[i]];
  ATOMIC(add, &total, sum);
  __syncthreads();
  y[TX] = total - sum;
}

// A running sum in each row of 16 lanes.
KERNEL row_scan(int *data) {
  int sum = data[TX];
  sum += __builtin_amdgcn_update_dpp(0, sum, 0x111, 15, 15, false);
  sum += __builtin_amdgcn_update_dpp(0, sum, 0x112, 15, 15, false);
  sum += __builtin_amdgcn_update_dpp(0, sum, 0x114, 15, 15, false);
  data[TX] = sum + __builtin_amdgcn_update_dpp(0, sum, 0x118, 15, 15, false);
}

struct __attribute__((packed)) Record {
  unsigned char tag : 3, level : 5;
  long amount;
};
KERNEL packed_records(Record *records) {
  Record own = records[TX];
  own.level = own.tag + __builtin_clzl(own.amount | 1) % 16;
  if (__builtin_mul_overflow(own.amount, 5l, &own.amount)) own.amount = -1;
  __builtin_memcpy(records + TX, &own, sizeof own);
}

// A stack in private memory, a lambda, and a jump out of two loops.
KERNEL first_repeat(const unsigned char *text, int *out) {
  unsigned char seen[12];
  int count = 0;
  auto remember = [&](unsigned char letter) { seen[count++] = letter; };
  for (; count < 12; remember(text[TX + count]))
    for (int i = 0; i < count; i++)
      if (seen[i] == text[TX + count]) goto found;
found:
  out[TX] = count;
}

KERNEL mandelbrot(unsigned char *out) {
  double a = TX / 4. - 2, b = TY / 4., x = 0, y = 0;
  int count = 0;
  for (; count < 4 && __builtin_fma(x, x, y * y) <= 4; count++) {
    double next = x * x - y * y + a;
    y = 2 * x * y + b, x = next;
  }
  out[TY * 12 + TX] = count;
}

KERNEL stencil(const __bf16 *in, __bf16 *out) {
  __shared__ __bf16 line[66];
  line[TX + 1] = in[GID + 1];
  if (TX < 2) line[TX * 65] = in[BX * 64 + TX * 65];
  __syncthreads();
  out[GID] = __builtin_fmaxf(__builtin_rintf((float)line[TX] / 2), (float)line[TX + 2] - (float)line[TX + 1]);
}
