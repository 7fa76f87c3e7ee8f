#include <algorithm>

#include "bench/compare.hpp"
#include "bench/files.hpp"
#include "bench/groups.hpp"
#include "bench/pattern.hpp"
#include "bench/subject.hpp"

namespace bench {
namespace {

/// A pinned copy on one stream, and on another a kernel that fills the device.
class Pair {
 public:
  Pair(gantry::Device device, Way way)
      : way_(way),
        words_(large_words(device)),
        copier_(through_gantry(device)),
        stream_(device.create_stream()),
        churn_(device.load_module(module_file("churn")).kernel<void(unsigned*, unsigned)>("churn")),
        out_(device.allocate<unsigned>(is_software(device) ? 1024 : 1U << 22U)) {
    copier_->make_buffers(words_, words_);
    write_pattern(copier_->pinned());
    // The two take equally long, which leaves the most to gain.
    for (int tries = 0; tries < 3; ++tries) {
      const double factor = time(true, false) / time(false, true);
      turns_ = static_cast<unsigned>(std::clamp(turns_ * factor, 1.0, 1e6));
    }
  }

  Seconds time(bool copies, bool computes) {
    if (copies) mark_pages(copier_->pinned(), ++mark_);
    if (copies && way_ == Way::down) copy_and_forget(Way::up);
    stream_.fill(out_, 0U);
    stream_.synchronize();
    const Seconds taken = time_of([&] {
      if (computes) stream_.launch(churn_, {.grid = out_.size() / 256, .block = 256}, out_, turns_);
      if (copies) copier_->copy_pinned(way_, words_);
      stream_.synchronize();
      copier_->wait();
    });
    if (copies) check_copy();
    if (computes) check_kernel();
    return taken;
  }

 private:
  void copy_and_forget(Way way) {
    copier_->copy_pinned(way, words_);
    copier_->wait();
    mark_pages(copier_->pinned(), 0);
  }

  void check_copy() {
    if (way_ == Way::up) {
      mark_pages(copier_->pinned(), 0);
      copier_->copy_pinned(Way::down, words_);
      copier_->wait();
    }
    if (!has_marks(copier_->pinned(), mark_)) throw std::runtime_error("an overlapped copy gave a wrong result");
  }

  void check_kernel() const {
    const std::size_t last = out_.size() - 1;
    auto expected = static_cast<unsigned>(last);
    for (unsigned turn = 0; turn < turns_; ++turn) expected = (expected ^ expected >> 15U) * 2654435761U + turn;
    if (stream_.read(out_.subspan(last, 1)) != expected)
      throw std::runtime_error("an overlapped kernel gave a wrong result");
  }

  Way way_;
  std::size_t words_;
  std::unique_ptr<Subject> copier_;
  gantry::Stream stream_;
  gantry::Kernel<void(unsigned*, unsigned)> churn_;
  gantry::Buffer<unsigned> out_;
  unsigned turns_ = 1000;
  std::uint64_t mark_ = 0;
};

}  // namespace

Results measure_overlapping(gantry::Device device) {
  if (!device.supports(gantry::Feature::kernel_loops)) return {};
  Results results;
  for (const Way way : {Way::up, Way::down}) {
    Pair pair(device, way);
    results.push_back(compare(
        {"a kernel beside a pinned " + name_of(way), "the longer alone", target_if(!is_software(device), 1.15)},
        rounds_on(device, 5), [&] { return pair.time(true, true); },
        [&] { return std::max(pair.time(true, false), pair.time(false, true)); }));
  }
  return results;
}

}  // namespace bench
