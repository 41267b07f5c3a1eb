// Correct kernels that look wrong. Each comment says why the kernel is right.
#include "hip.h"

// The last steps stay within one wave, which runs in lockstep.
KERNEL GROUP_OF(256) lockstep_reduction(const int *in, int *out) {
  __shared__ volatile int s[256];
  int t = TX;
  s[t] = in[t];
  __syncthreads();
  for (int step = 128; step >= WAVE; step /= 2) {
    if (t < step) s[t] += s[t + step];
    __syncthreads();
  }
  if (t < WAVE / 2)
    for (int step = WAVE / 2; step > 0; step /= 2) s[t] += s[t + step];
  if (t == 0) *out = s[0];
}

// Each wave has a part of the array to itself.
KERNEL GROUP_OF(256) scratch_for_each_wave(const int *in, int *out) {
  __shared__ int s[256];
  int t = TX;
  s[t] = in[t];
  __builtin_amdgcn_wave_barrier();
  out[t] = s[t ^ (WAVE - 1)];
}

// Every work-item stores the same value, and reads its own copy.
KERNEL GROUP_OF(256) same_value_stores(const int *in, int *out) {
  __shared__ int scale;
  scale = in[BX];
  __builtin_amdgcn_wave_barrier();
  out[TX] = *(volatile int *)&scale * TX;
}

// Any number of work-items may raise the flag.
KERNEL GROUP_OF(256) any_flag(const int *in, int *out) {
  __shared__ int found;
  if (TX == 0) found = 0;
  __syncthreads();
  if (in[TX] > 3) found = 1;
  __syncthreads();
  out[TX] = found;
}

// The last lane of a wave reads a word of the next wave, and throws it away.
KERNEL GROUP_OF(256) discarded_racy_read(const int *in, int *out) {
  __shared__ volatile int s[257];
  int t = TX;
  s[t] = in[t];
  int next = s[t + 1];
  out[t] = t % WAVE == WAVE - 1 ? 0 : next;
}

// The same with a word past the end.
KERNEL GROUP_OF(256) discarded_overrun(const int *in, int *out) {
  __shared__ volatile int s[256];
  int t = TX;
  s[t] = in[t];
  __syncthreads();
  int next = s[t + 1];
  out[t] = t < 255 ? next : 0;
}

// Work-items with nothing to store use a slot that nobody reads.
KERNEL GROUP_OF(256) dummy_slot(const int *in, int *out) {
  __shared__ int s[129];
  int t = TX;
  s[t % 2 ? 128 : t / 2] = in[t];
  __syncthreads();
  out[t] = s[t % 128];
}

// The caller keeps `n` at 100 or less.
KERNEL GROUP_OF(256) unstated_count(const int *in, int *out, int n) {
  __shared__ int s[100];
  int t = TX;
  if (t < n) s[t] = in[t];
  __syncthreads();
  if (t < n) out[t] = s[n - 1 - t];
}

// The caller keeps `n` at 4 or less, so that each work-item stays in its own four words.
KERNEL GROUP_OF(128) unstated_loop_bound(const int *in, int *out, int n) {
  __shared__ int s[128 * 4];
  int t = TX, own[4], sum = 0;
  for (int i = 0; i < n; i++) s[4 * t + i] = own[i] = in[i * 128 + t];
  for (int i = 0; i < n; i++) sum += s[4 * t + i] * own[n - 1 - i];
  out[t] = sum;
}

// `waves` is how many waves there are.
KERNEL GROUP_OF(128) unstated_wave_count(const int *in, int *out, int waves) {
  __shared__ int partial[16];
  int t = TX, sum = 0;
  if (t % WAVE == 0) partial[t / WAVE] = in[t];
  __syncthreads();
#pragma unroll
  for (int wave = 0; wave < 16; wave++)
    if (wave < waves) sum += partial[wave];
  out[t] = sum;
}

// `order` is a permutation.
KERNEL GROUP_OF(256) scatter_by_permutation(const int *order, int *out) {
  __shared__ int s[256];
  s[order[TX] & 255] = TX;
  __syncthreads();
  out[TX] = s[TX];
}

// Exactly one key matches.
KERNEL GROUP_OF(256) one_winner(const int *keys, int *out) {
  __shared__ int winner;
  if (keys[TX] == keys[256]) winner = TX;
  __syncthreads();
  out[TX] = winner;
}

// The two buffers take turns, so one barrier a pass is enough.
KERNEL GROUP_OF(128) double_buffering(const int *in, int *out, int passes) {
  __shared__ int s[2][128];
  int t = TX, sum = 0;
  for (int pass = 0; pass < passes; pass++) {
    s[pass & 1][t] = in[pass * 128 + t];
    __syncthreads();
    sum += s[pass & 1][127 - t];
  }
  out[t] = sum;
}

// It is launched with 96 work-items, which the IR does not say.
KERNEL unstated_size(const int *in, int *out) {
  __shared__ int s[96];
  s[TX] = in[TX];
  __syncthreads();
  out[TX] = s[95 - TX];
}

// It is launched with one wave.
KERNEL unstated_single_wave(const int *in, int *out) {
  __shared__ int s[WAVE];
  s[TX] = in[TX];
  out[TX] = s[WAVE - 1 - TX];
}

// It is launched with 4 by 64 work-items.
KERNEL unstated_rows(const int *in, int *out) {
  __shared__ int s[256];
  int t = TY * 4 + TX;
  s[t] = in[t] + TY;
  __syncthreads();
  out[t] = s[255 - t];
}

// The launch gives as much LDS as the three parts need.
KERNEL GROUP_OF(128) dynamic_parts(const int *in, int *out, int first, int second) {
  extern __shared__ int s[];
  int t = TX;
  for (int i = t; i < first; i += 128) s[i] = in[i];
  for (int i = t; i < second; i += 128) s[64 + i] = i;
  __syncthreads();
  out[t] = s[t % first] + s[64 + t % second];
}

// Lanes past the active ones are read, but only into lanes whose sums are not used.
KERNEL GROUP_OF(64) reduction_of_sixteen(const int *in, int *out) {
  if (TX >= 16) return;
  int sum = in[TX];
  for (int delta = 8; delta > 0; delta /= 2) sum += shfl_down(sum, delta);
  if (TX == 0) *out = sum;
}

// `n` is a whole number of waves.
KERNEL GROUP_OF(512) whole_waves_only(const int *in, int *out, int n) {
  int t = BX * 512 + TX;
  if (t >= n) return;
  int sum = in[t];
  for (int mask = WAVE / 2; mask > 0; mask /= 2) sum += shfl_xor(sum, mask);
  out[t] = sum;
}

// The index of a shuffle wraps round the wave.
KERNEL GROUP_OF(128) rotation(const int *in, int *out) { out[TX] = shfl(in[TX], TX + 1); }

// A lane with no source keeps DPP's old value.
KERNEL GROUP_OF(64) scan_with_old_value(const int *in, int *out) {
  int sum = in[TX];
  sum += __builtin_amdgcn_update_dpp(0, sum, 0x111, 15, 15, false);
  sum += __builtin_amdgcn_update_dpp(0, sum, 0x112, 15, 15, true);
  out[TX] = sum;
}

// Atomics are ordered among themselves, and hand out different slots.
KERNEL GROUP_OF(256) compaction(const int *in, int *out) {
  __shared__ int count, kept[256];
  int t = TX;
  if (t == 0) count = 0;
  __syncthreads();
  if (t % 3 == 0) kept[atomic_add(&count, 1)] = in[t];
  __syncthreads();
  if (t < count) out[t] = kept[t];
}

// A flag, and no barrier, hands the data from the first wave to the second.
KERNEL GROUP_OF(2 * WAVE) handed_over_by_a_flag(const int *in, int *out) {
  __shared__ int ready, s[WAVE];
  int t = TX;
  if (t == 0) ready = 0;
  __syncthreads();
  if (t < WAVE) {
    s[t] = in[t];
    __hip_atomic_store(&ready, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_WORKGROUP);
  } else {
    while (!__hip_atomic_load(&ready, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_WORKGROUP)) {}
    out[t] = s[t - WAVE];
  }
}

// The wave that counts itself last adds up what the others left.
KERNEL GROUP_OF(4 * WAVE) last_wave_adds_up(const int *in, int *out) {
  __shared__ int arrived, partial[4];
  int t = TX;
  if (t == 0) arrived = 0;
  __syncthreads();
  if (t % WAVE) return;
  partial[t / WAVE] = in[t];
  if (__hip_atomic_fetch_add(&arrived, 1, __ATOMIC_ACQ_REL, __HIP_MEMORY_SCOPE_WORKGROUP) == 3)
    *out = partial[0] + partial[1] + partial[2] + partial[3];
}

// The padding is copied without ever being written.
struct Entry { int key; char tag; };
KERNEL GROUP_OF(128) struct_with_padding(const int *in, Entry *out) {
  __shared__ Entry s[128];
  s[TX].key = in[TX];
  s[TX].tag = 1;
  __syncthreads();
  out[TX] = s[127 - TX];
}

// `wants_bias` is set whenever `uses_bias` is.
KERNEL GROUP_OF(128) flags_that_agree(const int *in, int *out, int wants_bias, int uses_bias) {
  __shared__ int bias[128];
  if (wants_bias == 1) bias[TX] = in[TX];
  __syncthreads();
  out[TX] = uses_bias ? bias[127 - TX] : 0;
}

// There are as many groups as work-items in one.
KERNEL GROUP_OF(128) one_word_for_each_group(const int *in, int *out) {
  __shared__ int s[128];
  if (TX < GROUPS) s[TX] = in[TX];
  __syncthreads();
  out[TX] = s[127 - TX];
}

// The range has at most 8 elements.
KERNEL GROUP_OF(64) pointer_range(const int *begin, const int *end, int *out) {
  int own[8] = {}, count = 0;
  for (const int *each = begin; each != end; each++) own[count++] = *each;
  out[TX] = own[TX % 8];
}

// The barrier has no fences, and the wait does their work.
KERNEL GROUP_OF(256) wait_instead_of_fences(const int *in, int *out) {
  __shared__ int s[256];
  s[TX] = in[TX];
  asm volatile("s_waitcnt lgkmcnt(0)" ::: "memory");
  __builtin_amdgcn_s_barrier();
  out[TX] = s[255 - TX];
}

// Both arms of the branch have a barrier, and barriers match by count.
KERNEL GROUP_OF(2 * WAVE) barrier_in_each_arm(const int *in, int *out) {
  __shared__ int s[WAVE];
  if (__builtin_amdgcn_readfirstlane(TX) < WAVE) {
    s[TX] = in[TX];
    __syncthreads();
  } else {
    __syncthreads();
    out[TX] = s[TX - WAVE];
  }
}

// The textbook reduction, for any size of work-group.
KERNEL LAUNCH_BOUNDS(1024) reduction_for_any_size(const float *in, float *out, int n) {
  extern __shared__ float dynamic[];
  dynamic[TX] = GID < n ? in[GID] : 0;
  __syncthreads();
  for (int step = SIZE / 2; step > 0; step >>= 1) {
    if (TX < step) dynamic[TX] += dynamic[TX + step];
    __syncthreads();
  }
  if (TX == 0) out[BX] = dynamic[0];
}

// The first wave adds up one value from each wave, however many there are.
KERNEL two_level_reduction(const int *in, int *out) {
  __shared__ int partial[32];
  int sum = in[GID];
  for (int delta = WAVE / 2; delta > 0; delta /= 2) sum += shfl_down(sum, delta);
  if (TX % WAVE == 0) partial[TX / WAVE] = sum;
  __syncthreads();
  sum = TX < SIZE / WAVE ? partial[TX % WAVE] : 0;
  if (TX < WAVE)
    for (int delta = WAVE / 2; delta > 0; delta /= 2) sum += shfl_down(sum, delta);
  if (TX == 0) out[BX] = sum;
}

// The edges of the tile stay unwritten, and are not read either.
KERNEL transpose_with_edges(const float *in, float *out, int width, int height) {
  __shared__ float tile[32][33];
  int x = BX * 32 + TX;
  for (int j = 0; j < 32; j += 8)
    if (x < width && TY + j < height) tile[TY + j][TX] = in[(TY + j) * width + x];
  __syncthreads();
  for (int j = 0; j < 32; j += 8)
    if (TX < height && BX * 32 + TY + j < width) out[(BX * 32 + TY + j) * height + TX] = tile[TX][TY + j];
}

// The first work-items also load the halo.
KERNEL stencil_with_halo(const int *in, int *out) {
  __shared__ int s[128 + 6];
  int i = TX + 3, sum = 0;
  s[i] = in[GID];
  if (TX < 3) {
    s[i - 3] = in[GID - 3];
    s[i + 128] = in[GID + 128];
  }
  __syncthreads();
  for (int k = -3; k <= 3; k++) sum += s[i + k];
  out[GID] = sum;
}

// Two halves of one array take turns, and the size is a power of two.
KERNEL scan_in_two_halves(const int *in, int *out, int n) {
  extern __shared__ int halves[];
  int to = 0;
  halves[TX] = TX ? in[TX - 1] : 0;
  __syncthreads();
  for (int offset = 1; offset < n; offset *= 2) {
    to = 1 - to;
    int from = (1 - to) * n + TX;
    halves[to * n + TX] = halves[from] + (TX >= offset ? halves[from - offset] : 0);
    __syncthreads();
  }
  out[TX] = halves[to * n + TX];
}

// Partners swap their keys, and only the lower one of each pair does it.
KERNEL GROUP_OF(128) bitonic_sort(int *keys) {
  __shared__ int s[128];
  int t = TX;
  s[t] = keys[t];
  __syncthreads();
  for (int k = 2; k <= 128; k *= 2)
    for (int j = k / 2; j > 0; j /= 2) {
      int other = t ^ j;
      if (other > t && (s[t] > s[other]) == !(t & k)) {
        int kept = s[t];
        s[t] = s[other];
        s[other] = kept;
      }
      __syncthreads();
    }
  keys[t] = s[t];
}

// `k` is at most 8, and the entries past it are never looked at.
KERNEL GROUP_OF(64) top_k(const int *in, int *out, int n, int k) {
  int best[8];
  for (int i = 0; i < k; i++) best[i] = 0;
  for (int i = 0; i < n; i++)
    if (in[i] > best[k - 1]) best[k - 1] = in[i];
  out[TX] = best[0];
}

// The sizes come in a struct, and `rows` is at most 4.
struct Problem { const int *in; int *out; int rows; };
KERNEL GROUP_OF(128) sizes_in_a_struct(Problem p) {
  __shared__ int s[4][128];
  for (int row = 0; row < p.rows; row++) s[row][TX] = p.in[row * 128 + TX];
  __syncthreads();
  p.out[TX] = s[p.rows - 1][127 - TX];
}

// The barrier is needed only if there is more than one wave.
KERNEL barrier_only_for_several_waves(const int *in, int *out) {
  __shared__ int s[1024];
  s[TX] = in[TX];
  if (SIZE > WAVE) __syncthreads();
  out[TX] = s[SIZE - 1 - TX];
}

// The caller asks for the barrier whenever `across` is set.
KERNEL GROUP_OF(128) barrier_on_request(const int *in, int *out, int sync, int across) {
  __shared__ int s[128];
  s[TX] = in[TX];
  if (sync == 1) __syncthreads();
  out[TX] = across ? s[127 - TX] : s[TX];
}

// The loop runs at least once, and its barrier orders the first store too.
KERNEL GROUP_OF(128) barrier_in_a_loop_that_runs(const int *in, int *out, int tiles) {
  __shared__ int s[128];
  int sum = 0;
  s[TX] = in[TX];
  for (int i = 0; i < tiles; i++) {
    __syncthreads();
    sum += in[i];
  }
  out[TX] = sum + s[127 - TX];
}

// Only the lanes of the mask are read.
KERNEL GROUP_OF(64) leader_of_the_active_lanes(const int *in, int *out) {
  if (in[TX] > 6) {
    int leader = __builtin_ctzll(__builtin_amdgcn_ballot_w64(true));
    out[TX] = shfl(in[TX], leader);
  }
}

// Waves write different bytes of one word.
KERNEL GROUP_OF(128) bytes_of_one_word(const char *in, int *out) {
  __shared__ __attribute__((aligned(4))) char s[128];
  s[TX * 37 % 128] = in[TX];
  __syncthreads();
  out[TX] = ((int *)s)[TX / 4];
}
