#include "tests/language/kernels/memory.hpp"

#include <array>
#include <cstring>
#include <numeric>

#include "tests/language/kernels/atomics.hpp"
#include "tests/language/language.hpp"

using namespace test;

namespace {

/// As in memory.cu.
constexpr Word threads = 96;

void check_mirrors(const Language& test, const std::string& kernel, std::size_t shared_bytes) {
  const Longs in = long_noise(std::size_t{3} * threads);
  Longs expected;
  for (std::size_t i = 0; i < in.size(); ++i) {
    const Long value = in[i / threads * threads + threads - 1 - i % threads];
    append(expected, static_cast<signed char>(value), static_cast<unsigned short>(value), static_cast<int>(value),
           value, value % 1000, value + 3);
  }
  test.expect(expected, kernel, {.grid = 3, .block = threads, .shared_bytes = shared_bytes}, in);
}

Medium some_medium() {
  Medium medium{};
  std::memcpy(&medium, noise(50).data(), sizeof medium);
  std::iota(std::begin(medium.reals), std::end(medium.reals), 1000.0F);
  return medium;
}

/// Enqueues launches that each have other values, and makes `expected` what they leave.
void launch_largest(StreamRef stream, const gantry::Kernel<void(Largest)>& kernel, gantry::View<Word> out,
                    Words& expected, Word launches) {
  Largest largest{out.data(), {}};
  for (Word launch = 0; launch < launches; ++launch) {
    std::ranges::copy(noise(largest_words, launch), largest.words);
    stream.launch(kernel, gantry::cover(largest_words), largest);
    for (Word i = 0; i < largest_words; ++i) expected[i] = mix(expected[i], largest.words[i]);
  }
}

template <class Signed, class Unsigned>
void update(Totals<Signed, Unsigned>& totals, Unsigned value) {
  const Unsigned one_bit = Unsigned{1} << value % (4 * sizeof value) * 2;
  totals = {totals.sum + value,
            totals.all & ~one_bit,
            totals.any | one_bit,
            totals.parity ^ value,
            std::min(totals.least, value),
            std::max(totals.most, value),
            totals.swapped_sum + value,
            std::min(totals.least_signed, static_cast<Signed>(value)),
            std::max(totals.most_signed, static_cast<Signed>(value))};
}

void check_updates(const Language& test, const std::string& kernel, std::size_t blocks) {
  const Cells before{.wide = {1, ~0ULL, 0, 2, ~0ULL, 0, 3, 0, 0},
                     .narrow = {1, ~0U, 0, 2, ~0U, 0, 3, 0, 0},
                     .difference = 5,
                     .up = 99,
                     .down = 99,
                     .real = 0.5F,
                     .low_half = 6,
                     .high_half = 7};
  const Longs values = long_noise(blocks * 200);
  Cells after = before;
  for (const Long value : values) {
    update(after.wide, value);
    update(after.narrow, static_cast<Word>(value));
    after.difference -= static_cast<int>(value % 1000);
    after.up = after.up >= wrap_after ? 0 : after.up + 1;
    after.down = after.down == 0 || after.down > wrap_after ? wrap_after : after.down - 1;
    after.real += static_cast<float>(value % 64) / 4;
    unsigned short& half = value % 2 == 0 ? after.low_half : after.high_half;
    half = static_cast<unsigned short>(half + (value >> 8U));
  }
  const Cells got = test.run(kernel, {.grid = blocks, .block = 200}, std::vector{before}, values).front();
  CHECK(got.wide == after.wide);
  CHECK(got.narrow == after.narrow);
  CHECK(got == after);
}

}  // namespace

WARP_TEST("memory", "static shared memory holds every width") { check_mirrors(*this, "static_shared", 0); }
WARP_TEST("memory", "dynamic shared memory holds every width") {
  check_mirrors(*this, "dynamic_shared", std::size_t{35} * threads);
}

LANGUAGE_TEST("memory", "dynamic shared arrays of different types are the same aligned bytes") {
  const Words in = noise(64);
  const auto bytes = std::as_bytes(std::span(in));
  Words expected;
  for (std::size_t i = 0; i < 64; ++i) {
    const Word* const vector = &in[i / 4 * 4];
    append(expected, static_cast<Word>(bytes[255 - i]) + 10 + i % 3 + (vector[0] ^ vector[1] ^ vector[2] ^ vector[3]));
  }
  expect(expected, "shared_aliases", {.block = 64, .shared_bytes = 256}, in);
}

LANGUAGE_TEST("memory", "bytes and halves in global memory keep their signs and their neighbours") {
  const auto bytes = noise<signed char>(1002);
  const auto halves = noise<short>(1002, 2);
  std::vector<unsigned char> expected;
  for (const signed char byte : bytes) append(expected, byte / 3);
  for (std::size_t i = 0; i < halves.size(); ++i)
    append(expected, halves[i] / 3 + bytes[i], (halves[i] / 3 + bytes[i]) >> 8);
  expect(expected, "narrow_global", {.grid = 6, .block = 167}, bytes, halves);
}

LANGUAGE_TEST("memory", "each thread indexes local arrays of its own") {
  const Words seeds = noise(1000);
  Words expected;
  for (const Word seed : seeds) expected.push_back(use_local_arrays(seed));
  expect(expected, "local_arrays", {.grid = 4, .block = 250}, seeds);
}

LANGUAGE_TEST("memory", "device and constant variables start with their initializers, pointers included") {
  std::vector<int> expected;
  for (std::size_t i = 0; i < 60; ++i)
    append(expected, std::array{2, 3, 5, 7, 11, 13}[i % 6], std::array{1, -3, 0}[i % 3], 0, "hello"[i % 6], 200,
           i % 2 == 0 ? 'a' - 22 : 'b' + 1200);
  expect(expected, "read_variables", {.block = 60});
}

LANGUAGE_TEST("memory", "variables last from launch to launch, and each load of a module has its own") {
  auto out = stream.allocate<int>(7);
  const auto first = module.kernel<void(int*)>("advance");
  const auto second = device.load_module(data("language/memory.gantry")).kernel<void(int*)>("advance");
  for (std::size_t i = 0; i < 7; ++i) stream.launch(i == 2 || i == 6 ? second : first, {}, out.subspan(i));
  CHECK(stream.download(out) == std::vector{211, 312, 211, 413, 114, 226, 312});
  // Another kernel of the module sees them too.
  expect(std::vector{2, 1, 0, int{'h'}, 312, 'a' - 22}, "read_variables", {});
}

LANGUAGE_TEST("memory", "a stored pointer reaches global, shared or local memory, or a variable") {
  const Words choices = noise(threads);
  Words expected;
  for (Word i = 0; i < threads; ++i) {
    std::array slots{1000 + i, 2000 + i, 3000 + i, 4000 + i};
    const Word old = std::exchange(slots[choices[i] % 4], i);
    append(expected, slots[0], slots[1], slots[2], slots[3], old, (choices[i] % 4 == 1 ? 1 : 0) + 4 * i);
  }
  expect(expected, "generic_pointers", {.block = threads}, choices);
}

LANGUAGE_TEST("memory", "a generic pointer takes narrow, vector and atomic accesses") {
  Words expected;
  for (Word i = 0; i < threads; ++i) append(expected, i << 8U, 0xABCD0000, i, 7 + i);
  expect(expected, "generic_widths", {.block = threads}, noise(threads));
}

LANGUAGE_TEST("memory", "one kernel stores pointers, and the host and another kernel follow them") {
  struct Node {
    const Node* next;
    Word value;
  };
  auto nodes = stream.allocate<Node>(200);
  stream.launch(module.kernel<void(Node*, Word)>("link_nodes"), gantry::cover(200), nodes, 200);
  CHECK(stream.read(nodes, 199).next == nodes.data() + 194);
  auto out = stream.allocate<Word>(200);
  stream.launch(module.kernel<void(Word*, Node*)>("walk_nodes"), {.grid = 2, .block = 100}, out, nodes);
  Words expected(200);
  for (Word i = 0; i < 200; ++i) {
    for (Word step = 0; step <= i; step += 5) expected[i] = mix(expected[i], i - step);
  }
  CHECK_SAME(stream.download(out), expected);
}

LANGUAGE_TEST("memory", "a null pointer is not followed when a test guards it") {
  const auto guarded = module.kernel<void(Word*, const Word*, const Optional*)>("guarded_nulls");
  const auto values = stream.upload(Words{10, 20});
  std::vector<Optional> pointers(128);
  pointers[5] = pointers[70] = {values.data() + 1};
  auto out = stream.allocate<Word>(128);
  stream.launch(guarded, {.block = 128}, out, nullptr, nullptr);
  CHECK(stream.download(out) == Words(128, 1));
  stream.launch(guarded, {.block = 128}, out, values, stream.upload(pointers));
  Words expected(128, 10);
  expected[5] = expected[70] = 30;
  CHECK(stream.download(out) == expected);
}

LANGUAGE_TEST("memory", "parameters narrower than a word arrive") {
  Longs expected;
  append(expected, -3, 1, 65000, 'x', -300, 1ULL << 50U, 250);
  expect(expected, "small_parameters", {}, static_cast<signed char>(-3), true, static_cast<unsigned short>(65000), 'x',
         short{-300}, 1ULL << 50U, static_cast<unsigned char>(250));
}

LANGUAGE_TEST("memory", "each thread indexes a struct parameter of 200 bytes") {
  const Medium medium = some_medium();
  Longs expected;
  for (Word i = 0; i < 300; ++i) expected.push_back(pick(medium, i) + 200 - 7);
  expect(expected, "medium_parameter", {.grid = 3, .block = 100}, static_cast<unsigned char>(200), medium, short{-7});
}

LANGUAGE_TEST("memory", "a thread that changes a struct parameter changes only its own copy") {
  Longs expected;
  for (Word i = 0; i < 100; ++i) {
    Medium own = some_medium();
    own.longs[i % 8] = i;
    expected.push_back(pick(own, i) + pick(own, i + 1));
  }
  expect(expected, "changed_parameter", {.block = 100}, some_medium());
}

LANGUAGE_TEST("memory", "each of 3,000 queued launches keeps its own 4 KiB of parameters") {
  const auto kernel = module.kernel<void(Largest)>("largest_parameter");
  Words expected(largest_words);
  auto out = stream.upload(expected);
  Gate gate(stream);
  launch_largest(stream, kernel, out, expected, 50);
  CHECK(gate.open());
  launch_largest(stream, kernel, out, expected, 2950);
  CHECK_SAME(stream.download(out), expected);
}

LANGUAGE_TEST("memory", "a graph keeps each launch's 4 KiB of parameters, whatever is launched between replays") {
  const auto kernel = module.kernel<void(Largest)>("largest_parameter");
  Words expected(largest_words);
  auto out = stream.upload(expected);
  Words unused(largest_words);
  const auto graph =
      device.capture([&](StreamRef captured) { launch_largest(captured, kernel, out, unused, 100); }).instantiate();
  auto other = stream.upload(unused);
  auto direct = stream.upload(expected);
  for (int replay = 0; replay < 3; ++replay) {
    stream.launch(graph);
    launch_largest(stream, kernel, direct, expected, 100);
    launch_largest(stream, kernel, other, unused, 300);
  }
  CHECK_SAME(stream.download(out), expected);
  CHECK_SAME(stream.download(direct), expected);
}

LANGUAGE_TEST("atomics", "every atomic function loses no update in global memory") {
  check_updates(*this, "update_global", 10);
}
WARP_TEST("atomics", "every atomic function loses no update in shared memory") {
  check_updates(*this, "update_shared", 1);
}

LANGUAGE_TEST("atomics", "doubles are added atomically in global and shared memory") {
  // Sums of these are exact in any order.
  const Words whole = noise(2000);
  const std::vector<double> values(whole.begin(), whole.end());
  expect(std::vector(2, std::accumulate(values.begin(), values.end(), 0.0)), "add_doubles", {.grid = 10, .block = 200},
         values);
}

LANGUAGE_TEST("atomics", "atomic functions return the value before their own change") {
  Words every(201);
  std::iota(every.begin(), every.end(), 0);
  for (const char* kernel : {"tickets_global", "tickets_shared"}) {
    const Words got = run(kernel, {.block = 200}, Words(8 * every.size()));
    for (std::ptrdiff_t row = 0; row < 8; ++row) {
      CAPTURE(kernel, row);
      CHECK(std::is_permutation(every.begin(), every.end(), got.begin() + 201 * row));
    }
  }
}

WARP_TEST("atomics", "after a fence, the last block to finish sees what all the others wrote") {
  constexpr Word blocks = 700;
  const Words values = noise(std::size_t{blocks} * 64);
  Words expected{std::accumulate(values.begin(), values.end(), 0U), blocks};
  for (auto first = values.begin(); first != values.end(); first += 64)
    expected.push_back(std::accumulate(first, first + 64, 0U));
  for (int i = 0; i < 5; ++i) expect(expected, "last_block_sums", {.grid = blocks, .block = 64}, values);
}

WARP_TEST("atomics", "two warps wait for each other's volatile flags") {
  expect(Words{41, 42}, "pass_messages", {.block = 64}, 41U);
}

WARP_TEST("atomics", "the threads of one warp take a spin lock in turn") {
  for (const char* kernel : {"add_inside_loop", "lock_then_add"}) expect(Words{0, 32 * 33 / 2}, kernel, {.block = 32});
}
