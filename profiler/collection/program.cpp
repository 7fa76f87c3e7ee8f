// Both sides of profiling a whole program. A variable names a private folder that holds the request, and in which each
// process leaves its result or its error.

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "api/src/backend.hpp"
#include "base/os/process.hpp"
#include "base/os/system.hpp"
#include "profiler/collection/annotations.hpp"
#include "profiler/collection/hub.hpp"

namespace gantry::profiler {
namespace {

namespace fs = std::filesystem;
using namespace detail;
using Json = nlohmann::json;

constexpr const char* folder_variable = "GANTRY_PROFILE_FOLDER";
/// The program may have another build of Gantry than the command.
constexpr int request_version = 1;
constexpr const char* owner = "that of gantry profile";

Json to_request(const TraceOptions& options) { return {{"mode", "trace"}, {"max_bytes", options.max_bytes}}; }

Json to_request(const MetricsOptions& options) {
  return {{"mode", "metrics"},
          {"preset", options.preset},
          {"names", options.names},
          {"max_launches", options.max_launches}};
}

Json to_request(const SampleOptions& options) { return {{"mode", "samples"}, {"period_log2", options.period_log2}}; }

std::shared_ptr<Session> session_for(const Json& request) {
  if (request.at("version") != request_version)
    fail(ErrorCode::unsupported, "gantry profile is of another version of Gantry than this program");
  const Target target{.id = request.at("device")};
  if (request.at("mode") == "trace") return make_session(TraceOptions{request.at("max_bytes")}, target);
  if (request.at("mode") == "samples") return make_session(SampleOptions{request.at("period_log2")}, target);
  return make_session(MetricsOptions{request.at("preset"), request.at("names"), request.at("max_launches")}, target);
}

/// The file appears whole, or not at all.
void write_file(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  const fs::path partial = path.string() + ".partial";
  std::ofstream out(partial, std::ios::binary);
  write(out);
  out.close();
  if (!out && !fs::exists(path.parent_path())) fail(ErrorCode::unavailable, "it has outlived gantry profile");
  if (!out) fail(ErrorCode::unavailable, "cannot write '", partial.string(), "'; TMPDIR may need more room");
  fs::rename(partial, path);
}

void write_small_file(const fs::path& path, const Json& contents) {
  write_file(path, [&](std::ostream& out) { out << contents.dump(-1, ' ', false, Json::error_handler_t::replace); });
}

Json read_small_file(const fs::path& path) {
  std::ifstream in(path, std::ios::binary);
  if (!in) fail(ErrorCode::not_found, "cannot read '", path.string(), '\'');
  return Json::parse(in);
}

const std::string& own_folder() {
  static const auto* const folder = new std::string(os::environment(folder_variable));
  return *folder;
}

void warn(const backend::Status& status) {
  if (!status.ok()) log(LogLevel::warning, "this process is not profiled: " + text::summary(status.failure()));
}

std::string own_stem() { return text::join(own_folder(), '/', os::process_id()); }

/// It stands until the process leaves something better.
void leave_excuse() {
  const Json error{
      {"code", ErrorCode::invalid_state},
      {"message", "the process left no profile: it was killed, ended by _exit or exec, or is still running"}};
  static_cast<void>(backend::guarded([&] { write_small_file(own_stem() + ".error", error); }));
}

/// It was registered before any device was opened, so each has stopped by now.
void leave_result() {
  if (phase == Phase::forked) return;
  const std::shared_ptr<Session> session = current_session();
  end_session();
  if (!session->has_begun()) return;
  const std::string stem = own_stem();
  const backend::Status status = backend::guarded([&] {
    const Profile profile = session->finish();
    write_file(stem + ".result",
               [&](std::ostream& out) { std::visit([&](const auto& result) { write_json(out, result); }, profile); });
    fs::remove(stem + ".error");
  });
  if (status.ok()) return;
  const ErrorDetails& error = status.failure();
  warn(backend::guarded(
      [&] { write_small_file(stem + ".error", {{"code", error.code}, {"message", text::summary(error)}}); }));
}

[[maybe_unused]] const bool is_profiled_from_load = [] {
  if (own_folder().empty()) return false;
  const backend::Status status = backend::guarded([] {
    begin_session(session_for(read_small_file(own_folder() + "/request")), owner, &leave_excuse);
    std::atexit(&leave_result);
  });
  warn(status);
  return status.ok();
}();

class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::error_code unknown;
    path_ = (fs::absolute(fs::temp_directory_path(unknown), unknown) / "gantry-profile-XXXXXX").string();
    if (unknown || mkdtemp(path_.data()) == nullptr)
      fail(ErrorCode::unavailable, "cannot make a temporary folder for the profile; set TMPDIR to a writable one");
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const std::string& path() const noexcept { return path_; }

 private:
  std::string path_;
};

/// As `Device::id` has it.
std::string device_id(std::string_view selector) {
  if (text::trim(selector).empty()) return {};
  const auto [backend, index] = select_gpu(selector);
  return text::join(backend->name(), ':', index);
}

std::vector<ProcessProfile> gather(const std::string& folder) {
  std::vector<ProcessProfile> processes;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string stem = entry.path().stem().string();
    std::string_view digits = stem;
    const int process = text::take_number(digits).value_or(0);
    if (entry.path().extension() == ".result") {
      std::ifstream in(entry.path(), std::ios::binary);
      processes.push_back({process, read_json(in)});
    } else if (entry.path().extension() == ".error") {
      const Json error = read_small_file(entry.path());
      processes.push_back({process, std::nullopt, Error({error.at("code"), error.at("message")})});
    }
  }
  std::ranges::sort(processes, {}, &ProcessProfile::process);
  return processes;
}

ProgramProfile run(std::span<const std::string> words, const ProgramOptions& options) {
  if (!own_folder().empty()) fail(ErrorCode::invalid_state, "profiles cannot be nested, and ", owner, " is running");
  if (words.empty()) fail(ErrorCode::invalid_argument, "there is no program to profile");
  os::Command command{{words.begin(), words.end()}};
  command.words.front() = os::find_program(words.front());
  if (command.words.front().empty()) fail(ErrorCode::not_found, "there is no program '", words.front(), "' to profile");

  Json request = std::visit([](const auto& mode) { return to_request(mode); }, options.mode);
  request["version"] = request_version;
  request["device"] = device_id(options.device);
  session_for(request);  // For what that refuses.
  const auto* tracing = std::get_if<TraceOptions>(&options.mode);
  if (tracing != nullptr && (tracing->external ? *tracing->external : has_external_profiler())) {
    fail(ErrorCode::invalid_state,
         "an external profiler collects from a whole program by itself; run the program under that alone");
  }

  const TemporaryFolder folder;
  write_small_file(folder.path() + "/request", request);
  command.hidden_variables = {folder_variable};
  command.added_variables = {text::join(folder_variable, '=', folder.path())};
  // Before the program's first range, since NVTX looks only once.
  if (const std::string listener = tracing != nullptr ? missing_nvtx_listener() : ""; !listener.empty()) {
    command.hidden_variables.emplace_back(backend::Annotations::variable);
    command.added_variables.push_back(text::join(backend::Annotations::variable, '=', listener));
  }
  const os::Ending ending = os::run_in_foreground(command, options.on_start);
  return {ending.exit_status, ending.signal, gather(folder.path())};
}

}  // namespace

ProgramProfile profile_program(std::span<const std::string> command, const ProgramOptions& options, Location where) {
  return enter(nullptr, where, [&] {
    ProgramProfile profile;
    check(backend::guarded([&] { profile = run(command, options); }));
    return profile;
  });
}

}  // namespace gantry::profiler
