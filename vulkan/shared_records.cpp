#include "vulkan/shared_records.hpp"

#include <array>
#include <chrono>

#include "backends/contract/waiting.hpp"
#include "base/os/system.hpp"

namespace gantry::vulkan {
namespace {

constexpr std::uint32_t most_members = 1U << 24U;
/// How long a wait takes to notice a lost device, or a process that has ended.
constexpr std::chrono::milliseconds longest_sleep{100};

}  // namespace

struct SharedRecords::Board {
  /// A record takes one only when the last to have it is done.
  struct Place {
    std::atomic<Record> begun;
    std::atomic<Record> done;
  };

  static constexpr std::size_t place_count = 4096;

  static std::size_t index_of(Record record) noexcept { return record / most_members % place_count; }
  Place& place_of(Record record) noexcept { return places[index_of(record)]; }

  void announce() noexcept {
    ++changes;
    os::wake_sleepers(changes);
  }

  static void mark_done(void* data) noexcept {
    auto* place = static_cast<Place*>(data);
    const Record record = place->begun;
    place->done = record;
    reinterpret_cast<Board*>(place - index_of(record))->announce();
  }

  /// First, so that a place leads back to its board.
  std::array<Place, place_count> places;
  std::atomic<Record> latest;
  std::atomic<std::uint32_t> changes;
  std::atomic<std::uint32_t> members;
};

os::Descriptor SharedRecords::create_file() { return os::create_memory_file(sizeof(Board)); }

SharedRecords::SharedRecords(Scheduler& scheduler, const os::Descriptor& file)
    : scheduler_(scheduler),
      mapping_(file, sizeof(Board)),
      board_(*static_cast<Board*>(mapping_.start())),
      presence_(file, board_.members++ % most_members) {}

SharedRecords::~SharedRecords() {
  if (!watcher_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  board_.announce();
  watcher_.join();
}

backend::HostCall SharedRecords::begin_record() {
  Record latest = board_.latest;
  Record next = 0;
  do {
    next = (latest / most_members + 1) * most_members + presence_.number();
    // One that is no older has won the race, and the exchange will fail.
    if (const Record last = board_.place_of(next).begun; last <= latest) wait_for(last, WaitMode::block);
  } while (!board_.latest.compare_exchange_weak(latest, next));
  board_.place_of(next).begun = next;
  return {Board::mark_done, &board_.place_of(next)};
}

bool SharedRecords::is_done(Record record) const {
  const auto is_marked = [&] { return board_.place_of(record).done >= record; };
  if (is_marked()) return true;
  scheduler_.throw_if_over();
  if (presence_.has(record % most_members)) return false;
  if (is_marked()) return true;
  fail(ErrorCode::invalid_state, "the process that recorded a shared event has ended before its work did");
}

bool SharedRecords::is_latest_done() const { return is_done(board_.latest); }

void SharedRecords::wait_for_latest(WaitMode mode) const { wait_for(board_.latest, mode); }

void SharedRecords::wait_for(Record record, WaitMode mode) const {
  if (mode == WaitMode::spin || mode == WaitMode::yield) backend::poll(mode, [&] { return is_done(record); });
  for (std::uint32_t seen = board_.changes; !is_done(record); seen = board_.changes)
    os::sleep_while_equal(board_.changes, seen, longest_sleep);
}

SharedPoint SharedRecords::point_of_latest(Queue& queue) {
  const Record record = board_.latest;
  if (is_done(record)) return nullptr;
  const std::lock_guard lock(mutex_);
  if (!watcher_.joinable()) watcher_ = os::start_thread("gantry-shared", [this] { watch(); });
  SharedPoint point = awaited_.emplace_back(record, std::make_shared<Point>(queue)).second;
  board_.announce();
  return point;
}

void SharedRecords::watch() noexcept {
  const Status status = guarded([&] {
    while (true) {
      const std::uint32_t seen = board_.changes;
      std::unique_lock lock(mutex_);
      if (stopping_) return;
      std::erase_if(awaited_, [&](const auto& entry) {
        const bool is_reached = is_done(entry.first);
        if (is_reached) scheduler_.reach(*entry.second);
        return is_reached;
      });
      const std::chrono::milliseconds most = awaited_.empty() ? std::chrono::hours(1) : longest_sleep;
      lock.unlock();
      os::sleep_while_equal(board_.changes, seen, most);
    }
  });
  if (!status.ok()) scheduler_.poison(std::move(status.failure()));
}

}  // namespace gantry::vulkan
