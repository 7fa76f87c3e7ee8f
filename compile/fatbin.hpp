#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

// Reads NVIDIA's container of cubins and PTX, and throws `ErrorCode::invalid_module` where it is damaged.
namespace gantry::compile {

enum class Compression { none_known, lz4, zstd };

struct FatbinEntry {
  /// Such as "sm_90a" or "compute_90"; empty for code of another kind.
  std::string architecture;
  /// As it is stored.
  std::string_view image;
  Compression compression = Compression::none_known;
  std::uint64_t unpacked_bytes = 0;
};

/// Removes one fatbin from the front of `bytes`.
std::vector<FatbinEntry> take_fatbin(std::string_view& bytes);

/// An entry's image, decompressed by the system's libzstd or liblz4.
class Unpacked {
 public:
  explicit Unpacked(const FatbinEntry& entry);

  /// Empty if it is not compressed, or not in a way that a library here undoes.
  std::string_view bytes() const noexcept { return {bytes_.get(), size_}; }

 private:
  // Not a vector, which would touch every page that a damaged size asks for.
  std::unique_ptr<char[]> bytes_;  // NOLINT(*-avoid-c-arrays)
  std::size_t size_ = 0;
};

}  // namespace gantry::compile
