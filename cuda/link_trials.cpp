#include "cuda/link_trials.hpp"

#include <algorithm>
#include <csignal>

#include "backends/driver/trials.hpp"
#include "base/os/process.hpp"
#include "base/os/shared_library.hpp"
#include "cuda/link.hpp"
#include "cuda/link_message.hpp"
#include "cuda/vendor.hpp"

namespace gantry::cuda {
namespace {

using backend::Code;

std::string link_here(std::span<const Code> inputs, Code& output, std::string_view reason) {
  return text::join("note: the link could not run in another process: ", text::trim(reason), '\n',
                    run_linker(inputs, output));
}

[[noreturn]] void refuse(const os::Finished& trial, const std::vector<std::string>& suspects) {
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGKILL, SIGTERM}) {
    if (trial.status == 128 + signal)
      backend::fail(ErrorCode::backend_failure, "the process that was linking was ended from outside, by signal ",
                    signal);
  }
  throw backend::Failure({ErrorCode::invalid_module,
                          text::join(suspects.size() == 1 ? "" : "one of ", text::list(suspects),
                                     " is damaged: the driver's linker crashed on it in another process"),
                          {},
                          trial.errors});
}

std::string link_apart(const Uuid& device, std::span<const Code> inputs, Code& output,
                       const std::vector<std::string>& suspects) {
  const auto has_native_options = [](const Code& code) { return !code.jit.native.empty(); };
  if (has_native_options(output) || std::ranges::any_of(inputs, has_native_options))
    return link_here(inputs, output, "native JIT options may hold pointers");
  const std::string request = encode(LinkRequest{device, output, {inputs.begin(), inputs.end()}});
  os::Finished trial;
  const backend::Status spawned = backend::guarded(
      [&] { trial = os::run({.words = {os::folder_of_library(&Vendor::api) + "/try-link"}, .input = request}); });
  const std::size_t start = trial.output.find(link_started);
  if (start == std::string::npos)
    return link_here(inputs, output, spawned.ok() ? trial.errors : spawned.failure().message);
  LinkReply reply;
  if (!decode(std::string_view(trial.output).substr(start + link_started.size()), reply)) refuse(trial, suspects);
  if (!reply.is_linked) throw backend::Failure(std::move(reply.failure));
  output.format = ModuleFormat::cubin;
  output.bytes = std::move(reply.image);
  return std::move(reply.log);
}

}  // namespace

std::string LinkTrials::link(std::span<const Code> inputs, backend::Cache& cache, Code& output) {
  std::vector<Digest> keys;
  std::vector<std::string> suspects;
  for (const Code& input : inputs) {
    if (!driver::needs_trial(input)) continue;
    const Digest key = key_of(input);
    if (is_trusted(key, cache)) continue;
    keys.push_back(key);
    suspects.push_back(text::join('\'', input.name, '\''));
  }
  if (keys.empty()) return run_linker(inputs, output);
  std::string log = link_apart(uuid_, inputs, output, suspects);
  for (const Digest& key : keys) trust(key, cache);
  return log;
}

Digest LinkTrials::key_of(const Code& input) const {
  const std::string linker = os::identity_of_library(reinterpret_cast<const void*>(Vendor::api.link_create));
  return Hasher().add("a binary that links", linker, architecture_, input.bytes).digest();
}

bool LinkTrials::is_trusted(const Digest& key, backend::Cache& cache) {
  const std::lock_guard lock(mutex_);
  if (std::ranges::count(trusted_, key) != 0) return true;
  if (!cache.get(key)) return false;
  trusted_.push_back(key);
  return true;
}

void LinkTrials::trust(const Digest& key, backend::Cache& cache) {
  cache.put(key, "linked");
  const std::lock_guard lock(mutex_);
  trusted_.push_back(key);
}

}  // namespace gantry::cuda
