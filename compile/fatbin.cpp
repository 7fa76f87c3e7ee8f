#include "compile/fatbin.hpp"

#include <climits>

#include "base/os/shared_library.hpp"
#include "base/text.hpp"
#include "compile/fields.hpp"

namespace gantry::compile {
namespace {

constexpr std::uint64_t lz4_flag = 0x2000;
constexpr std::uint64_t zstd_flag = 0x8000;
constexpr std::uint64_t scrambled_flag = 0x10000;
constexpr std::uint64_t one_gpu_flag = 0x100000;
constexpr std::uint64_t one_family_flag = 0x200000;

std::string architecture_of(std::string_view header) {
  const auto kind = field<std::uint16_t>(header, 0);
  if (kind != 1 && kind != 2) return {};
  const auto flags = field<std::uint64_t>(header, 40);
  return text::join(kind == 1 ? "compute_" : "sm_", field<std::uint32_t>(header, 28),
                    (flags & one_gpu_flag) != 0      ? "a"
                    : (flags & one_family_flag) != 0 ? "f"
                                                     : "");
}

FatbinEntry entry_of(std::string_view header, std::string_view image) {
  // Its name and its options each have an offset and a size. Another field says where those of the options are.
  for (const std::uint64_t place : {32U, field<std::uint32_t>(header, 20)}) {
    if (place != 0) part(header, field<std::uint32_t>(header, place), field<std::uint32_t>(header, place + 4));
  }
  const auto flags = field<std::uint64_t>(header, 40);
  const std::string_view compressed = part(image, 0, field<std::uint32_t>(header, 16));
  // NVIDIA scrambles some code of its own after compressing it, by the key in that field.
  const bool is_scrambled = (flags & scrambled_flag) != 0 && field<std::uint64_t>(header, 48) != 0;
  const std::uint64_t method = is_scrambled ? 0 : flags & (lz4_flag | zstd_flag);
  if (method == 0) return {architecture_of(header), image};
  require(method != (lz4_flag | zstd_flag));
  return {architecture_of(header), compressed, method == lz4_flag ? Compression::lz4 : Compression::zstd,
          field<std::uint64_t>(header, 56)};
}

}  // namespace

std::vector<FatbinEntry> take_fatbin(std::string_view& bytes) {
  const auto header_size = field<std::uint16_t>(bytes, 6);
  std::string_view rest = part(bytes, header_size, field<std::uint64_t>(bytes, 8));
  require(header_size >= 16 && !rest.empty());
  bytes.remove_prefix(header_size + rest.size());
  std::vector<FatbinEntry> entries;
  while (!rest.empty()) {
    const std::string_view header = part(rest, 0, field<std::uint32_t>(rest, 4));
    const std::string_view image = part(rest, header.size(), field<std::uint64_t>(rest, 8));
    entries.push_back(entry_of(header, image));
    rest.remove_prefix(header.size() + image.size());
  }
  return entries;
}

Unpacked::Unpacked(const FatbinEntry& entry) {
  const std::string_view packed = entry.image;
  // Neither format can expand by more than its ratio.
  const auto make_room = [&](std::uint64_t ratio) {
    require(entry.unpacked_bytes != 0 && entry.unpacked_bytes / ratio <= packed.size());
    size_ = entry.unpacked_bytes;
    bytes_ = std::make_unique_for_overwrite<char[]>(size_);  // NOLINT(*-avoid-c-arrays)
  };
  if (entry.compression == Compression::zstd) {
    const os::SharedLibrary zstd("libzstd.so.1");
    const auto unpack = zstd.find<std::size_t (*)(void*, std::size_t, const void*, std::size_t)>("ZSTD_decompress");
    const auto size_of = zstd.find<unsigned long long (*)(const void*, std::size_t)>("ZSTD_getFrameContentSize");
    if (unpack == nullptr || size_of == nullptr) return;
    // A frame need not say.
    const unsigned long long declared = size_of(packed.data(), packed.size());
    require(declared == entry.unpacked_bytes || declared == ULLONG_MAX);
    make_room(32768);
    require(unpack(bytes_.get(), size_, packed.data(), packed.size()) == size_);
  } else if (entry.compression == Compression::lz4) {
    const auto unpack =
        os::SharedLibrary("liblz4.so.1").find<int (*)(const char*, char*, int, int)>("LZ4_decompress_safe");
    require(packed.size() <= INT_MAX && entry.unpacked_bytes <= INT_MAX);
    if (unpack == nullptr) return;
    make_room(255);
    const auto size = static_cast<int>(size_);
    require(unpack(packed.data(), bytes_.get(), static_cast<int>(packed.size()), size) == size);
  }
}

}  // namespace gantry::compile
