#include "ptx/link.hpp"

#include <cstring>

#include "ptx/ptx.hpp"
#include "tests/support/catch.hpp"

using namespace gantry;
using test::refused;

namespace {

ptx::Module linked(const std::string& first, const std::string& second) {
  const std::string header = ".version 7.1\n.target sm_75\n.address_size 64\n";
  const std::array texts{header + first, header + second};
  return {ptx::link(std::array{ptx::Unit{"a.ptx", texts[0]}, ptx::Unit{"b.ptx", texts[1]}}), "linked"};
}

/// The first value of a variable of 64 bits, if the module's variables start at 0.
std::uint64_t value_of(const ptx::Module& module, const char* symbol, std::uint64_t follow = 0) {
  std::vector<std::byte> image = module.initial_variables(0);
  image.resize(module.variable_bytes());
  std::uint64_t value = module.variable(symbol).value_or(ptx::Variable()).offset;
  for (std::uint64_t i = 0; i <= follow; ++i) std::memcpy(&value, &image.at(value), sizeof value);
  return value;
}

}  // namespace

TEST_CASE("a strong definition beats a weak one, and the first weak one the rest", "[ptx]") {
  const std::string weak = ".weak .global .u64 x = 1; .weak .func f() { ret; }";
  CHECK(value_of(linked(weak, ".visible .global .u64 x = 2;"), "x") == 2);
  CHECK(value_of(linked(".visible .global .u64 x = 2;", weak), "x") == 2);
  CHECK(value_of(linked(weak, ".weak .global .u64 x = 3; .weak .func f() { ret; }"), "x") == 1);
  CHECK(value_of(linked(".common .global .u64 x;", ".common .global .u64 x;"), "x") == 0);
  refused(
      ErrorCode::compilation_failed, [] { linked(".common .global .u64 x[1];", ".common .global .u64 x[9];"); }, "'x'");
  refused(
      ErrorCode::compilation_failed, [] { linked(".visible .entry k() {}", ".visible .entry k() {}"); },
      "'k' has multiple definitions", "a.ptx", "b.ptx");
}

TEST_CASE("a private symbol stays its module's, even beside a public one of that name", "[ptx]") {
  const ptx::Module module =
      linked(".global .u64 pad = 9, x = 1; .visible .global .u64 to_first = x;",
             ".visible .global .u64 x = 2; .global .u64 x$0 = 3; .visible .global .u64 to_second = x;");
  CHECK((value_of(module, "to_first", 1) == 1 && value_of(module, "to_second", 1) == 2 && value_of(module, "x") == 2));
  refused(
      ErrorCode::compilation_failed,
      [] { linked(".global .u64 x;", ".extern .global .u64 x; .visible .global .u64 p = x;"); },
      "'x' is used in 'b.ptx'");
}

TEST_CASE("a variable may point into another module, and what nothing uses need not be defined", "[ptx]") {
  const ptx::Module module = linked(".extern .global .u64 x; .extern .func unused(); .visible .global .u64 p = x;",
                                    ".extern .shared .b8 dynamic[]; .visible .global .u64 x = 7;");
  CHECK(value_of(module, "p", 1) == 7);
}

TEST_CASE("a refusal in linked code names the source file of its own module", "[ptx]") {
  const ptx::Module module =
      linked(".file 1 \"first.cu\"\n.extern .func f();\n.visible .entry k() {\n.loc 1 5 0\ncall f;\n}",
             ".visible .func f() {\n.loc 1 8 0\nwgmma.fence.sync.aligned;\n}\n.file 1 \"second.cu\"");
  const Error error = refused(ErrorCode::unsupported, [&] { module.translate("k", {}, {}); });
  CHECK((error.file() == "second.cu" && error.line() == 8));
}
