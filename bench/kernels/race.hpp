#pragma once

#include <cmath>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <gantry/gantry.hpp>

#include "bench/result.hpp"
#include "bench/timing.hpp"

namespace bench {

/// One device's run of a workload, which keeps all that its launches use.
class Entrant {
 public:
  Entrant(const gantry::Device& device, const gantry::Module& module)
      : stream(device.create_stream()), module_(&module) {}

  void keep(std::shared_ptr<void> object) { kept_.push_back(std::move(object)); }

  template <class T>
  gantry::View<T> allocate(std::size_t count) {
    const auto buffer = std::make_shared<gantry::Buffer<T>>(stream.allocate<T>(count));
    keep(buffer);
    return buffer->subspan(0, count);
  }

  template <class T>
  gantry::View<const T> upload(const std::vector<T>& values) {
    const gantry::View<T> copy = allocate<T>(values.size());
    stream.copy(values, copy);
    return copy;
  }

  /// Adds a launch to the workload. The arguments' types give the kernel's signature.
  template <class... Arguments>
  void launch(const std::string& name, const gantry::LaunchConfig& config, Arguments... arguments) {
    const auto kernel = module_->kernel<void(decltype(parameter_for(arguments))...)>(name);
    steps_.emplace_back([=, on = gantry::StreamRef(stream)] { on.launch(kernel, config, arguments...); });
  }

  template <class T>
  void clear(gantry::View<T> memory) {
    steps_.emplace_back([=, on = gantry::StreamRef(stream)] { on.fill(memory, T{}); });
  }

  /// The device's time for one run of the workload.
  Seconds time(int runs) const;

  gantry::Stream stream;

 private:
  template <class T>
  static T* parameter_for(gantry::View<T>);
  template <class T>
  static T parameter_for(T);

  const gantry::Module* module_;
  std::vector<std::shared_ptr<void>> kept_;
  std::vector<std::function<void()>> steps_;
};

/// What the CPU makes of a workload.
struct Expected {
  std::size_t count;
  std::function<double(std::size_t)> at;
  /// Of the expected value's size, or of `scale` if that is more.
  double tolerance = 0;
  double scale = 0;
  /// Only every so many results are checked, where the CPU would take minutes over all.
  std::size_t step = 1;
};

/// Runs one workload on several devices in alternating rounds.
class Race {
 public:
  Race(std::vector<gantry::Device> devices, const std::filesystem::path& module);

  /// A software device gets the second.
  template <class T>
  T size(T full, T small) const {
    return small_ ? small : full;
  }

  /// `prepare` gives an entrant its launches, which fill the view. Throws if a device's results are not those expected.
  template <class T>
  std::vector<Seconds> run(const Expected& expected,
                           const std::function<void(Entrant&, gantry::View<T>)>& prepare) const {
    std::vector<Entrant> entrants;
    std::vector<gantry::View<T>> outputs;
    for (std::size_t i = 0; i < devices_.size(); ++i) {
      Entrant& entrant = entrants.emplace_back(devices_[i], modules_[i]);
      outputs.push_back(entrant.allocate<T>(expected.count));
      entrant.stream.fill(outputs[i].template as<unsigned char>(), static_cast<unsigned char>(0xFF));
      prepare(entrant, outputs[i]);
    }
    std::vector<Seconds> times = time(entrants);
    for (std::size_t i = 0; i < devices_.size(); ++i) {
      const std::vector<T> results = entrants[i].stream.download(outputs[i]);
      for (std::size_t at = 0; at < results.size(); at += small_ ? 1 : expected.step)
        check(devices_[i], expected, at, static_cast<double>(results[at]));
    }
    return times;
  }

 private:
  std::vector<Seconds> time(const std::vector<Entrant>& entrants) const;
  static void check(const gantry::Device& device, const Expected& expected, std::size_t at, double result);

  std::vector<gantry::Device> devices_;
  std::vector<gantry::Module> modules_;
  bool small_ = false;
};

/// The device, and if it is Vulkan's, twice the same GPU on CUDA where that drives it.
std::vector<gantry::Device> beside_cuda(gantry::Device device);
/// From the times on those.
Result result_of(const std::string& work, const std::vector<Seconds>& times, double target);

}  // namespace bench
