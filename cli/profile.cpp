#include "cli/profile.hpp"

#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <memory>

#include <gantry/profiler.hpp>

namespace gantry::cli {
namespace {

using namespace profiler;

struct Command {
  std::vector<std::string> program;
  std::string load;
  std::optional<std::string> metrics;
  bool sample = false;
  std::size_t max_mebibytes = TraceOptions().max_bytes >> 20U;
  MetricsOptions measuring;
  SampleOptions sampling;
  std::string device;
  std::string view;
  SampleReportOptions sample_report;
  std::string report;
  std::string json;
  std::string perfetto;
};

[[noreturn]] void refuse(const std::string& message) { throw Error({ErrorCode::invalid_argument, message}); }

template <class View>
View choose_view(const std::string& asked, const char* of, const std::vector<std::pair<std::string, View>>& views) {
  std::string names;
  for (const auto& [name, view] : views) {
    if (asked.empty() || asked == name) return view;
    names += (names.empty() ? "" : ", ") + name;
  }
  refuse(std::string(of) + " no view '" + asked + "'; use one of " + names);
}

TraceReportOptions report_options(const Command& command, const Trace& /*of*/) {
  using enum TraceView;
  return {choose_view<TraceView>(command.view, "a trace has",
                                 {{"summary", summary}, {"chronological", chronological}, {"raw", raw}})};
}

void refuse_perfetto(const Command& command) {
  if (!command.perfetto.empty()) refuse("only a trace can be exported for Perfetto");
}

MetricsReportOptions report_options(const Command& command, const Metrics& /*of*/) {
  refuse_perfetto(command);
  return {choose_view<MetricsView>(command.view, "metrics have",
                                   {{"kernels", MetricsView::kernels}, {"launches", MetricsView::launches}})};
}

SampleReportOptions report_options(const Command& command, const Samples& /*of*/) {
  using enum SampleView;
  refuse_perfetto(command);
  SampleReportOptions options = command.sample_report;
  options.view =
      choose_view<SampleView>(command.view, "samples have",
                              {{"tree", tree}, {"flat", flat}, {"sass", sass}, {"ptx", ptx}, {"raw-ptx", raw_ptx}});
  return options;
}

/// Before the program runs, so that a mistake costs no run.
void check_writable(const std::string& path) {
  if (path.empty() || path == "-") return;
  const std::filesystem::path whole = std::filesystem::absolute(path);
  std::error_code unknown;
  const bool exists = std::filesystem::exists(whole, unknown);
  if (std::filesystem::is_directory(whole, unknown) ||
      access((exists ? whole : whole.parent_path()).c_str(), W_OK) != 0)
    refuse("cannot write '" + path + "'");
}

/// `suffix` goes before the extension, unless the path is that of a device or a pipe.
bool write_to(const std::string& path, const std::string& suffix, const std::function<void(std::ostream&)>& write) {
  if (path.empty()) return true;
  if (path == "-") {
    write(std::cout);
    return true;
  }
  std::filesystem::path name = path;
  if (std::error_code unknown; !suffix.empty() && !std::filesystem::is_other(name, unknown))
    name.replace_extension(suffix + name.extension().string());
  std::ofstream out(name, std::ios::binary);
  write(out);
  out.close();
  if (!out) std::cerr << "gantry: cannot write '" << name.string() << "'\n";
  return !out.fail();
}

/// Returns whether every file was written. One that was not costs no other.
bool show(const Command& command, const Profile& profile, const std::string& suffix) {
  return std::visit(
      [&](const auto& result) {
        const auto options = report_options(command, result);
        bool is_whole = write_to(command.json, suffix, [&](std::ostream& out) { write_json(out, result); });
        if constexpr (std::is_same_v<decltype(result), const Trace&>) {
          is_whole &= write_to(command.perfetto, suffix, [&](std::ostream& out) {
            write_perfetto(out, result, {options.view == TraceView::raw});
          });
        }
        // The program's own output stays apart from the report.
        const bool is_apart = command.load.empty() || command.json == "-" || command.perfetto == "-";
        if (command.report.empty()) print(is_apart ? std::cerr : std::cout, result, options);
        return write_to(command.report, suffix, [&](std::ostream& out) { print(out, result, options); }) && is_whole;
      },
      profile);
}

ProgramOptions options_of(const Command& command) {
  if (command.sample) {
    report_options(command, Samples());
    return {command.sampling, command.device};
  }
  if (!command.metrics) {
    report_options(command, Trace());
    if (!command.device.empty()) refuse("a trace is of every device; --device goes with --metrics or --sample");
    return {TraceOptions{command.max_mebibytes << 20U}};
  }
  report_options(command, Metrics());
  MetricsOptions options = command.measuring;
  if (*command.metrics == "memory") {
    options.preset = MetricPreset::memory;
  } else if (*command.metrics != "overview") {
    std::istringstream names(*command.metrics + ',');
    for (std::string name; std::getline(names, name, ',');) options.names.push_back(name);
  }
  return {options, command.device};
}

volatile std::sig_atomic_t program_process = 0;
volatile std::sig_atomic_t passed_signal = 0;

void pass_on(int signal) {
  passed_signal = signal;
  if (program_process != 0) kill(program_process, signal);
}

/// Signals end the program and not this, since that may yet exit with a profile.
ProgramProfile run_program(const Command& command) {
  ProgramOptions options = options_of(command);
  options.on_start = [](int process) {
    program_process = process;
    if (passed_signal != 0) pass_on(passed_signal);
  };
  constexpr std::array signals{SIGINT, SIGQUIT, SIGTERM, SIGHUP};
  for (const int signal : signals) {
    // The terminal sends the first two to the program by itself.
    void (*const handler)(int) = signal == SIGINT || signal == SIGQUIT ? +[](int) {} : &pass_on;
    if (std::signal(signal, handler) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  // If it is ignored, the program's status is lost.
  std::signal(SIGCHLD, SIG_DFL);
  ProgramProfile run = profile_program(command.program, options);
  for (const int signal : signals) std::signal(signal, SIG_DFL);
  return run;
}

int profile(const Command& command) {
  const ProgramProfile run = run_program(command);
  const int status = run.signal ? 128 + *run.signal : run.exit_status.value_or(1);
  bool has_failed = run.processes.empty();
  if (has_failed) {
    std::cerr << "gantry: there is no profile: '" << command.program.front() << "' ended with status " << status
              << ", and no process of it opened " << (command.device.empty() ? "a device" : command.device)
              << " through Gantry\n";
  }
  for (const ProcessProfile& process : run.processes) {
    const std::string suffix = run.processes.size() > 1 ? std::to_string(process.process) : "";
    if (!suffix.empty() && (command.report.empty() || process.error)) std::cerr << "\nProcess " << suffix << '\n';
    if (process.profile && !show(command, *process.profile, suffix)) has_failed = true;
    if (process.error) std::cerr << "gantry: " << process.error->message() << '\n';
    has_failed = has_failed || process.error;
  }
  return status != 0 ? status : has_failed ? 1 : 0;
}

int run(const Command& command) {
  for (const std::string& path : {command.report, command.json, command.perfetto}) check_writable(path);
  if (command.load.empty()) {
    if (command.program.empty()) refuse("name a program, as in: gantry profile -- ./program arguments");
    return profile(command);
  }
  std::ifstream in(command.load, std::ios::binary);
  if (!in) refuse("cannot read '" + command.load + "'");
  return show(command, read_json(in), "") ? 0 : 1;
}

}  // namespace

void add_profile(CLI::App& app, int& status) {
  const auto command = std::make_shared<Command>();
  CLI::App& profile =
      *app.add_subcommand("profile", "Trace, measure or sample a program: gantry profile [OPTIONS] -- PROGRAM");
  profile.positionals_at_end();
  CLI::Option* program = profile.add_option("program", command->program, "With its arguments");
  CLI::Option* metrics = profile.add_option(
      "--metrics", command->metrics, "Read hardware counters: overview, memory, or CUPTI's names with commas between");
  CLI::Option* sample = profile.add_flag("--sample", command->sample, "Sample where kernels stall")->excludes(metrics);
  profile.add_option("--max-memory", command->max_mebibytes, "The MiB that a trace may take")
      ->capture_default_str()
      ->check(CLI::Range(std::size_t{1}, std::size_t{1} << 20U))
      ->excludes(metrics, sample);
  profile.add_option("--max-launches", command->measuring.max_launches, "How many launches to measure")
      ->capture_default_str()
      ->check(CLI::PositiveNumber)
      ->needs(metrics);
  profile.add_option("--period-log2", command->sampling.period_log2, "Sample every 2^N cycles")
      ->capture_default_str()
      ->needs(sample);
  CLI::Option* device = profile.add_option("--device", command->device, "Which to measure or sample, such as cuda:1");
  profile.add_option("--load", command->load, "Report on a file from --json, and run nothing")
      ->excludes(program, metrics, sample, device);
  profile.add_option("--view", command->view,
                     "Of a trace: summary, chronological or raw. Of metrics: kernels or launches. Of samples: tree, "
                     "flat, sass, ptx or raw-ptx");
  profile
      .add_option("--noise-floor", command->sample_report.noise_floor,
                  "Hide rows with at most N * sqrt(parent's samples)")
      ->capture_default_str()
      ->check(CLI::NonNegativeNumber);
  profile.add_flag("!--no-locations", command->sample_report.locations, "Leave source locations out of SASS and PTX");
  profile.add_option("-o,--output", command->report, "Write the report to a file; - is the standard output");
  profile.add_option("--json", command->json, "Write the result as JSON");
  profile.add_option("--perfetto", command->perfetto, "Write a trace for Perfetto");
  profile.callback([command, &status] { status = run(*command); });
}

}  // namespace gantry::cli
