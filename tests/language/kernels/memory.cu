#include "memory.hpp"

constexpr Word threads = 96;

template <class T>
__device__ Long mirror(T* tile, Long value) {
  tile[threadIdx.x] = static_cast<T>(value);
  __syncthreads();
  return static_cast<Long>(tile[threads - 1 - threadIdx.x]);
}

struct Tiles {
  signed char bytes[threads];
  unsigned short halves[threads];
  int words[threads];
  Long longs[threads];
  float reals[threads];
  uint4 vectors[threads];
};

// Neighbours write to the same word at the same time.
__device__ void mirror_each_width(Long* out, Long value, Tiles& tiles) {
  out += 6 * GLOBAL_X;
  out[0] = mirror(tiles.bytes, value);
  out[1] = mirror(tiles.halves, value);
  out[2] = mirror(tiles.words, value);
  out[3] = mirror(tiles.longs, value);
  out[4] = mirror(tiles.reals, value % 1000);
  tiles.vectors[threadIdx.x] = make_uint4(value, 1, 2, value >> 32);
  __syncthreads();
  const uint4 vector = tiles.vectors[threads - 1 - threadIdx.x];
  out[5] = (Long{vector.w} << 32 | vector.x) + vector.y + vector.z;
}

__global__ void static_shared(Long* out, const Long* in) {
  __shared__ Tiles tiles;
  mirror_each_width(out, in[GLOBAL_X], tiles);
}

__global__ void dynamic_shared(Long* out, const Long* in) {
  extern __shared__ __align__(16) unsigned char dynamic_bytes[];
  mirror_each_width(out, in[GLOBAL_X], *reinterpret_cast<Tiles*>(dynamic_bytes));
}

// All dynamic arrays start at one address, which is aligned and clear of the static ones.
__global__ void shared_aliases(Word* out, const Word* in) {
  __shared__ unsigned char odd[3];
  extern __shared__ Word as_words[];
  extern __shared__ unsigned char as_bytes[];
  extern __shared__ uint4 as_vectors[];
  const Word me = threadIdx.x;
  if (me < 3) odd[me] = 10 + me;
  as_words[me] = in[me];
  __syncthreads();
  const uint4 vector = as_vectors[me / 4];
  out[me] = as_bytes[4 * blockDim.x - 1 - me] + odd[me % 3] + (vector.x ^ vector.y ^ vector.z ^ vector.w);
}

// Neighbours write to the same word here too.
__global__ void narrow_global(unsigned char* out, const signed char* bytes, const short* halves) {
  out[GLOBAL_X] = bytes[GLOBAL_X] / 3;
  reinterpret_cast<short*>(out + gridDim.x * blockDim.x)[GLOBAL_X] = halves[GLOBAL_X] / 3 + bytes[GLOBAL_X];
}

__global__ void local_arrays(Word* out, const Word* seeds) { out[GLOBAL_X] = use_local_arrays(seeds[GLOBAL_X]); }

struct Entry {
  char tag;
  const int* target;
  short scale;
};

__constant__ int primes[6] = {2, 3, 5, 7, 11, 13};
__constant__ float halves[3] = {0.5f, -1.5f};
__device__ int counters[4] = {100, 200, 300, 400};
__device__ Long untouched[50];
__device__ const char greeting[] = "hello";
__device__ int* cursor = counters + 1;
__constant__ int** cursor_address = &cursor;
__device__ Entry entries[2] = {{'a', primes + 4, -2}, {'b', &counters[3], 3}};

__global__ void read_variables(int* out) {
  const Word me = threadIdx.x;
  const Entry& entry = entries[me % 2];
  out += 6 * me;
  out[0] = primes[me % 6];
  out[1] = 2 * halves[me % 3];
  out[2] = untouched[me % 50];
  out[3] = greeting[me % 6];
  out[4] = **cursor_address;
  out[5] = entry.tag + *entry.target * entry.scale;
}

__global__ void advance(int* out) {
  static int launches = 10;
  *out = *cursor += ++launches;
  cursor = counters + (cursor - counters + 1) % 4;
}

__device__ __noinline__ Word exchange(Word* place, Word value) {
  const Word old = *place;
  *place = value;
  return old;
}

__device__ Word variable_slots[threads];

// Each thread picks one of four spaces, by way of a table of pointers in shared memory.
__global__ void generic_pointers(Word* out, const Word* choices) {
  __shared__ Word shared_slots[threads];
  __shared__ Word* volatile table[threads][4];
  const Word me = threadIdx.x;
  Word local_slots[2] = {3000 + me, 3000 + me};
  out += 6 * me;
  out[0] = 1000 + me;
  shared_slots[me] = 2000 + me;
  variable_slots[me] = 4000 + me;
  table[me][0] = out;
  table[me][1] = shared_slots + me;
  table[me][2] = local_slots + me % 2;
  table[me][3] = variable_slots + me;
  Word* const chosen = table[me][choices[me] % 4];
  out[4] = exchange(chosen, me);
  out[1] = shared_slots[me];
  out[2] = local_slots[me % 2];
  out[3] = variable_slots[me];
  out[5] = (chosen == shared_slots + me) + 2 * (chosen == nullptr) + 4 * (table[me][1] - shared_slots);
}

// Narrow and wide accesses, and an atomic, through a pointer to either shared or global memory.
__global__ void generic_widths(Word* out, const Word* choices) {
  __shared__ uint4 tile[threads];
  const Word me = threadIdx.x;
  uint4* const global = reinterpret_cast<uint4*>(out) + me;
  uint4* const volatile chosen = choices[me] % 2 == 0 ? global : tile + me;
  *chosen = make_uint4(0, 0, me, 7);
  reinterpret_cast<unsigned char*>(chosen)[1] = me;
  __syncthreads();
  reinterpret_cast<unsigned short*>(chosen)[3] = 0xABCD;
  __syncthreads();
  atomicAdd(&chosen->w, me);
  __syncthreads();
  *global = *chosen;
}

struct Node {
  Node* next;
  Word value;
};

__global__ void link_nodes(Node* nodes, Word count) {
  if (GLOBAL_X < count) nodes[GLOBAL_X] = {GLOBAL_X < 5 ? nullptr : nodes + GLOBAL_X - 5, GLOBAL_X};
}

__global__ void walk_nodes(Word* out, Node* nodes) {
  Word state = 0;
  for (const Node* node = nodes + GLOBAL_X; node != nullptr; node = node->next) state = mix(state, node->value);
  out[GLOBAL_X] = state;
}

// One pointer is the same for all threads, and the other is each thread's own.
__global__ void guarded_nulls(Word* out, const Word* optional, const Optional* table) {
  Word sum = optional != nullptr ? *optional : 1;
  if (table != nullptr && table[GLOBAL_X].target != nullptr) sum += *table[GLOBAL_X].target;
  out[GLOBAL_X] = sum;
}

__global__ void small_parameters(Long* out, signed char a, bool b, unsigned short c, char d, short e, Long f,
                                 unsigned char g) {
  out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = e, out[5] = f, out[6] = g;
}

__global__ void medium_parameter(Long* out, unsigned char before, Medium medium, short after) {
  out[GLOBAL_X] = pick(medium, GLOBAL_X) + before + after;
}

__device__ __noinline__ void scribble(Medium& medium, Word index) { medium.longs[index % 8] = index; }

// Each thread has a copy of its own.
__global__ void changed_parameter(Long* out, Medium medium) {
  scribble(medium, GLOBAL_X);
  __syncthreads();
  out[GLOBAL_X] = pick(medium, GLOBAL_X) + pick(medium, GLOBAL_X + 1);
}

__global__ void largest_parameter(Largest largest) {
  if (GLOBAL_X < largest_words) largest.out[GLOBAL_X] = mix(largest.out[GLOBAL_X], largest.words[GLOBAL_X]);
}
