#include "compile/fatbin.hpp"

#include <cstring>

#include "base/elf.hpp"
#include "compile/integrity.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

using namespace gantry::compile;
using gantry::ModuleFormat;

namespace {

constexpr std::uint64_t lz4 = 0x2000;
constexpr std::uint64_t zstd = 0x8000;

template <class T>
void put(std::string& bytes, std::size_t at, T value) {
  std::memcpy(&bytes.at(at), &value, sizeof value);
}

/// A valid stream of that format, which holds the bytes as they are.
std::string stored(std::uint64_t format, const std::string& bytes) {
  if (format == lz4) {
    const std::size_t more = bytes.size() - 15;
    return '\xF0' + std::string(more / 255, '\xFF') + static_cast<char>(more % 255) + bytes;
  }
  std::string header = "\x28\xB5\x2F\xFD\xA0........";
  put(header, 5, static_cast<std::uint32_t>(bytes.size()));
  put(header, 9, static_cast<std::uint32_t>(bytes.size() << 3U | 1U));
  return header.substr(0, 12) + bytes;
}

struct Entry {
  std::uint64_t format;
  std::string contents = test::read_file(test::data("formats.sm_90.cubin"));
  std::uint32_t architecture = 90;
  std::uint16_t kind = 2;
  std::uint64_t claimed = contents.size();
};

std::string fatbin_of(const std::vector<Entry>& entries) {
  std::string bytes(16, '\0');
  for (const Entry& entry : entries) {
    const std::string image = stored(entry.format, entry.contents);
    std::string header(64, '\0');
    put(header, 0, entry.kind);
    put(header, 4, std::uint32_t{64});
    put(header, 8, std::uint64_t{image.size()});
    put(header, 16, static_cast<std::uint32_t>(image.size()));
    put(header, 28, entry.architecture);
    put(header, 40, entry.format);
    put(header, 56, entry.claimed);
    bytes += header + image;
  }
  put(bytes, 0, std::uint64_t{0x00100001BA55ED50});
  put(bytes, 8, std::uint64_t{bytes.size() - 16});
  return bytes;
}

bool is_taken(const std::string& fatbin) {
  REQUIRE(is_intact(ModuleFormat::fatbin, fatbin));
  return unpacks_intact(fatbin, [](std::string_view name) {
    return name == "sm_90" ? 2 : name == "compute_90" ? 1 : 0;
  });
}

}  // namespace

TEST_CASE("what nvcc compresses in a fatbin unpacks to its cubin", "[format]") {
  const std::string bytes = test::read_file(test::data(GENERATE("formats.small.fatbin", "formats.fast.fatbin")));
  const std::string cubin = test::read_file(test::data("formats.sm_90.cubin"));
  std::string_view rest = bytes;
  const std::vector<FatbinEntry> entries = take_fatbin(rest);
  CHECK(rest.empty());
  const auto entry = std::ranges::find(entries, "sm_90", &FatbinEntry::architecture);
  REQUIRE(entry != entries.end());
  const Unpacked unpacked(*entry);
  const std::string_view attributes = gantry::Elf(unpacked.bytes(), "").contents(".nv.info");
  CHECK((!attributes.empty() && attributes == gantry::Elf(cubin, "").contents(".nv.info")));
  CHECK(is_taken(bytes));
}

TEST_CASE("a compressed cubin is checked as a plain one is, and must have the size that its fatbin says", "[format]") {
  const Entry sound{GENERATE(lz4, zstd)};
  CHECK(is_taken(fatbin_of({sound})));
  Entry damaged = sound;
  damaged.contents[offsetof(Elf64_Ehdr, e_shoff) + 3] = 0x5A;
  CHECK_FALSE(is_taken(fatbin_of({damaged})));
  for (const std::uint64_t claimed :
       {std::uint64_t{0}, sound.claimed - 1, sound.claimed + 1, std::uint64_t{1} << 60U}) {
    CAPTURE(claimed);
    CHECK_FALSE(is_taken(fatbin_of({{.format = sound.format, .claimed = claimed}})));
  }
}

TEST_CASE("only the entries of a fatbin that the device would run are unpacked", "[format]") {
  const Entry cubin{zstd};
  const Entry other_cubin{.format = zstd, .architecture = 80, .claimed = 1};
  const Entry ptx{.format = zstd, .contents = ".version 8.0", .kind = 1, .claimed = 1};
  CHECK(is_taken(fatbin_of({other_cubin, cubin, ptx})));
  CHECK(is_taken(fatbin_of({other_cubin})));
  CHECK_FALSE(is_taken(fatbin_of({other_cubin, ptx})));
}

TEST_CASE("a fatbin's entry is left to the driver if it is marked as scrambled and has a key", "[format]") {
  std::string bytes = fatbin_of({{.format = lz4, .claimed = 1}});
  put(bytes, 16 + 40, lz4 | 0x10000U);
  CHECK_FALSE(is_taken(bytes));
  put(bytes, 16 + 48, std::uint64_t{1234});
  CHECK(is_taken(bytes));
  put(bytes, 16 + 40, lz4);
  CHECK_FALSE(is_taken(bytes));
}

TEST_CASE("a fatbin's code for one GPU alone is named as that", "[format]") {
  const std::string bytes = test::read_file(test::data("formats.sm_90a.fatbin"));
  std::string_view rest = bytes;
  CHECK(take_fatbin(rest).at(0).architecture == "sm_90a");
}

TEST_CASE("a damaged size within the ratio of zstd is refused before its memory is asked for", "[format]") {
  CHECK_FALSE(is_taken(
      fatbin_of({{.format = zstd, .contents = std::string(64U << 20U, 'x'), .claimed = std::uint64_t{1} << 40U}})));
}
