#include "tests/ptx/samples.hpp"

#include <array>

#include "base/text.hpp"

namespace test {
namespace {

using gantry::text::join;

constexpr std::string_view step = "mad.lo.u32 %r2, %r2, %r0, %r1;\n";
constexpr std::string_view ending = "st.global.u32 [%rd0], %r2;\n";

/// `piece`, which has `length` instructions, with its number for each `#`.
std::string repeated(std::string_view piece, std::size_t length, std::size_t instructions, bool backwards = false) {
  std::string text;
  const std::size_t count = instructions / length;
  for (std::size_t i = 0; i < count; ++i) {
    for (const char letter : piece)
      text += letter == '#' ? std::to_string(backwards ? count - 1 - i : i) : std::string(1, letter);
  }
  return text;
}

std::string of_pieces(std::string_view piece, std::size_t length, std::size_t instructions) {
  return kernel_with(join(repeated(piece, length, instructions), "END: ", ending),
                     ".shared .u32 tile[64]; .func (.reg .u32 y) f(.reg .u32 x) { mul.lo.u32 y, x, x; }");
}

constexpr std::string_view test = "setp.lt.u32 %p0, %r2, #;\n";

constexpr auto all = std::to_array<Strain>({
    {"straight", [](std::size_t n) { return of_pieces(step, 1, n); }},
    {"diamonds", [](std::size_t n) { return of_pieces(join(test, "@%p0 bra L#;\n", step, "L#: ", step), 4, n); }},
    {"early exits", [](std::size_t n) { return of_pieces(join(test, "@%p0 bra END;\n", step), 3, n); }},
    {"nested ifs",
     [](std::size_t n) {
       return kernel_with(
           join(repeated(join(test, "@%p0 bra L#;\n", step), 4, n), repeated(join("L#: ", step), 4, n, true), ending));
     }},
    {"loops", [](std::size_t n) { return of_pieces(join("L#: ", step, test, "@%p0 bra L#;\n"), 3, n); }},
    {"exits of one loop",
     [](std::size_t n) {
       return kernel_with(join("TOP: ", repeated(join(step, test, "@%p0 bra L#;\n"), 5, n), "bra TOP;\n",
                               repeated(join("L#: ", step, "bra END;\n"), 5, n), "END: ", ending));
     }},
    {"calls", [](std::size_t n) { return of_pieces(join("call (%r2), f, (%r2);\n", step), 2, n); }},
    {"generic pointers",
     [](std::size_t n) {
       return of_pieces(
           join(test, "cvta.shared.u64 %rd1, tile;\nselp.u64 %rd1, %rd1, %rd0, %p0;\nld.u32 %r2, [%rd1];\n"), 4, n);
     }},
    {"divergent barriers",
     [](std::size_t n) { return of_pieces(join(test, "@%p0 bra END;\nbar.sync 0;\n", step), 4, n); }},
    {"divergent shuffles",
     [](std::size_t n) {
       return of_pieces(join(test, "@%p0 bra L#;\nshfl.sync.idx.b32 %r2, %r2, 0, 31, %r0;\nL#: ", step), 4, n);
     }},
});

}  // namespace

std::string kernel_with(std::string_view body, std::string_view before) {
  return join(".version 7.0\n.target sm_75\n.address_size 64\n", before, R"(
.visible .entry k(.param .u64 out, .param .u32 n) {
.reg .pred %p<4>; .reg .b32 %r<8>; .reg .b64 %rd<4>; .reg .f32 %f<4>; .reg .f64 %fd<4>;
ld.param.u64 %rd0, [out];
ld.param.u32 %r0, [n];
mov.u32 %r1, %tid.x; mov.u32 %r2, %r1;
)",
              body, "\n}\n");
}

std::span<const Strain> strains() { return all; }

}  // namespace test
