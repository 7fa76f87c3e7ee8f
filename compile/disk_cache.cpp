#include "compile/disk_cache.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <memory>
#include <vector>

#include "base/arithmetic.hpp"
#include "base/os/file.hpp"
#include "base/os/system.hpp"

namespace gantry::compile {
namespace {

using os::Descriptor;

constexpr std::uint64_t default_mebibytes = 1024;
/// What a small file takes on most file systems.
constexpr std::uint64_t block_bytes = 4096;
constexpr std::string_view entry_suffix = ".entry";
constexpr std::string_view draft_suffix = ".draft";
/// Has one byte for each block in use. Appending is atomic, so processes keep the count together without a lock.
constexpr const char* tally_name = "tally";

std::string name_of(const Digest& key) { return text::join(key.hex(), entry_suffix); }

Digest checksum(const Digest& key, std::string_view bytes) { return Hasher().add(key, bytes).digest(); }

std::uint64_t size_of(const Descriptor& file) {
  struct stat status{};
  return fstat(file.get(), &status) == 0 ? static_cast<std::uint64_t>(status.st_size) : 0;
}

/// As `mkdir -p` does, but for this user only.
void make_folders(const std::filesystem::path& folder) {
  if (mkdir(folder.c_str(), S_IRWXU) == 0 || errno != ENOENT || !folder.has_relative_path()) return;
  make_folders(folder.parent_path());
  mkdir(folder.c_str(), S_IRWXU);
}

struct Stored {
  std::pair<std::int64_t, std::int64_t> last_used;
  std::uint64_t blocks;
  std::string name;
};

struct CloseListing {
  void operator()(DIR* listing) const noexcept { closedir(listing); }
};

/// With the drafts that killed processes have left. Other files are not ours to count or to remove.
std::vector<Stored> list_entries(const Descriptor& folder) {
  std::vector<Stored> entries;
  const int opened = openat(folder.get(), ".", O_RDONLY | O_CLOEXEC);
  const std::unique_ptr<DIR, CloseListing> listing(opened >= 0 ? fdopendir(opened) : nullptr);
  while (const dirent* file = listing ? readdir(listing.get()) : nullptr) {
    const std::string_view name = file->d_name;
    struct stat status{};
    if (!name.ends_with(entry_suffix) && !name.ends_with(draft_suffix)) continue;
    if (fstatat(folder.get(), file->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
    entries.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                       divide_up(static_cast<std::uint64_t>(status.st_size), block_bytes),
                       std::string(name)});
  }
  return entries;
}

/// Past the limit, removes the least recently used, and enough of them that this is seldom needed. Returns the blocks
/// that are left.
std::uint64_t trim(const Descriptor& folder, std::uint64_t most_blocks) {
  std::vector<Stored> entries = list_entries(folder);
  std::uint64_t blocks = 0;
  for (const Stored& entry : entries) blocks += entry.blocks;
  std::ranges::sort(entries, {}, &Stored::last_used);
  for (const Stored& entry : entries) {
    if (blocks <= most_blocks - most_blocks / 5) break;
    unlinkat(folder.get(), entry.name.c_str(), 0);
    blocks -= entry.blocks;
  }
  return blocks;
}

void count(const Descriptor& folder, std::uint64_t blocks, std::uint64_t most_blocks) {
  const Descriptor tally(
      openat(folder.get(), tally_name, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR));
  const bool counted = os::write_all(tally, std::string(blocks, '\0'));
  const std::uint64_t before = size_of(tally);
  // A new tally knows nothing of the entries that are already there.
  if (counted && before > blocks && before <= most_blocks) return;
  const std::uint64_t left = trim(folder, most_blocks);
  const std::uint64_t added_meanwhile = std::max(size_of(tally), before) - before;
  if (ftruncate(tally.get(), static_cast<off_t>(left + added_meanwhile)) != 0) unlinkat(folder.get(), tally_name, 0);
}

}  // namespace

DiskCache::Settings DiskCache::settings_from_environment(backend::LogFunction log) {
  Settings settings{os::environment("GANTRY_CACHE_DIR"), default_mebibytes * mebibyte};
  const std::string caches = os::environment("XDG_CACHE_HOME");
  const std::string home = os::environment("HOME");
  if (settings.folder.empty() && caches.starts_with('/')) settings.folder = caches + "/gantry";
  if (settings.folder.empty() && home.starts_with('/')) settings.folder = home + "/.cache/gantry";

  const std::string limit = os::environment("GANTRY_CACHE_MEBIBYTES");
  std::string_view digits = text::trim(limit);
  if (digits.empty()) return settings;
  if (const auto number = text::take_number(digits); number && digits.empty()) {
    settings.most_bytes = static_cast<std::uint64_t>(*number) * mebibyte;
  } else {
    log(LogLevel::warning, text::join("GANTRY_CACHE_MEBIBYTES is '", limit, "', so the default of ", default_mebibytes,
                                      " is used; give a whole number, or 0 for no cache"));
  }
  return settings;
}

// A folder for each user, so that several may name the same one.
DiskCache::DiskCache(const Settings& settings, backend::LogFunction log)
    : folder_(settings.folder.empty() || settings.most_bytes == 0
                  ? ""
                  : text::join(os::absolute_path(settings.folder), "/compiled-", geteuid())),
      most_blocks_(settings.most_bytes / block_bytes),
      log_(log) {}

/// Entries are code that will run, so nobody else may have been able to write them. All later access goes through the
/// descriptor that was checked.
int DiskCache::open_folder() {
  Descriptor folder(open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat status{};
  if (!folder || fstat(folder.get(), &status) != 0) return -1;
  if (status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0) return folder.release();
  if (!warned_.exchange(true)) {
    log_(LogLevel::warning, text::join("the compile cache in '", folder_, "' is not used, since other users can write ",
                                       "to it; remove it, or set GANTRY_CACHE_DIR to another folder"));
  }
  return -1;
}

std::optional<std::string> DiskCache::get(const Digest& key) noexcept try {
  const Descriptor folder(open_folder());
  if (!folder) return std::nullopt;
  const Descriptor file(openat(folder.get(), name_of(key).c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  if (!file || size_of(file) < sizeof(Digest) || size_of(file) > most_blocks_ * block_bytes) return std::nullopt;
  std::optional<std::string> bytes = os::read_all(file);
  if (!bytes || bytes->size() < sizeof(Digest)) return std::nullopt;
  const std::string_view contents = std::string_view(*bytes).substr(0, bytes->size() - sizeof(Digest));
  if (!bytes->ends_with(checksum(key, contents).view())) return std::nullopt;
  bytes->resize(contents.size());
  futimens(file.get(), nullptr);
  return bytes;
} catch (const std::exception&) {
  return std::nullopt;
}

void DiskCache::put(const Digest& key, std::string_view bytes) noexcept try {
  const std::uint64_t blocks = divide_up(bytes.size() + sizeof(Digest), block_bytes);
  // One that large would push out most of the others.
  if (folder_.empty() || blocks > most_blocks_ / 2) return;
  make_folders(folder_);
  const Descriptor folder(open_folder());
  if (!folder) return;
  const std::string draft = text::join(key.hex(), '.', gettid(), '.',
                                       std::chrono::system_clock::now().time_since_epoch().count(), draft_suffix);
  const Descriptor file(
      openat(folder.get(), draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file) return;
  // There is no fsync: what a crash leaves half written fails its checksum.
  if (os::write_all(file, bytes) && os::write_all(file, checksum(key, bytes).view()) &&
      renameat(folder.get(), draft.c_str(), folder.get(), name_of(key).c_str()) == 0) {
    count(folder, blocks, most_blocks_);
  } else {
    unlinkat(folder.get(), draft.c_str(), 0);
  }
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next `get` is a miss.
}

}  // namespace gantry::compile
