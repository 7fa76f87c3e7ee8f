// From samples at offsets of real cubins to functions, source lines, PTX and SASS.

#include <filesystem>
#include <set>

#include "profiler/analysis/cubin.hpp"
#include "profiler/analysis/samples.hpp"
#include "tests/profiler/profiled.hpp"
#include "tests/support/catch.hpp"

using namespace test;
using gantry::backend::SampleRecords;
using profiler::Samples;

namespace {

constexpr const char* churn = "_Z5churnPjj";
constexpr const char* chase = "_Z5chasePKjPjj";

/// One sample of each reason at every instruction of two kernels' sections.
SampleRecords everywhere(const std::string& file) {
  SampleRecords records;
  records.reasons = {"long_scoreboard", "selected", "lg_throttle", "barrier", "of_a_later_gpu"};
  records.modules[1] = read_file(data("profiler/" + file));
  const profiler::Cubin cubin(records.modules[1]);
  for (const char* kernel : {churn, chase}) {
    profiler::CodeAddress address;
    for (std::uint64_t at = 0; cubin.function_at(kernel, at, address) != nullptr; at += 16)
      records.counts[{1, kernel, at}] = {1, 1, 1, 1, 1};
  }
  return records;
}

/// Each distinct place, as "function:line>function:line".
std::set<std::string> places_of(const Samples& samples) {
  std::set<std::string> places;
  for (std::size_t i = 0; i < samples.frames.size(); ++i) {
    std::string place;
    for (std::optional frame = i; frame; frame = samples.frames[*frame].caller) {
      const std::string& name = samples.symbols[samples.frames[*frame].symbol].name;
      place =
          gantry::text::join(name.substr(0, name.find('(')), ':',
                             samples.locations[samples.frames[*frame].location].line, place.empty() ? "" : ">", place);
    }
    places.insert(place);
  }
  return places;
}

std::string view(const Samples& samples, profiler::SampleView which) {
  return report_of(samples, profiler::SampleReportOptions{which, 0});
}

}  // namespace

TEST_CASE("each instruction of a cubin gets its own kernel's line, inlined calls and PTX", "[profiler]") {
  const Samples samples = profiler::to_samples(everywhere(GENERATE("sm_75.cubin", "sm_90.cubin")), {}, "cuda:0");
  using gantry::text::join;
  const std::set<std::string> places = places_of(samples);
  CHECK(
      places.contains(join("churn:", line_of("hot"), ">stir:", line_of("middle"), ">scramble:", line_of("innermost"))));
  for (const std::string& place :
       {join("churn:", line_of("warm")), join("apart:", line_of("apart")), join("chase:", line_of("chase"))})
    CHECK(places.contains(place));
  CHECK_FALSE((places.contains(join("chase:", line_of("hot"))) || places.contains(join("churn:", line_of("chase")))));
  REQUIRE((samples.functions.size() == 3 && samples.ptx.size() == 1));
  CHECK(has(view(samples, profiler::SampleView::tree),
            "apart(unsigned int, unsigned int), called by churn(unsigned int*, unsigned int)"));
  CHECK(has(view(samples, profiler::SampleView::tree), "at = next[at];"));

  const std::vector<std::string_view> ptx = gantry::text::lines(samples.ptx[0]);
  int loads = 0;
  for (const profiler::SampledFunction& function : samples.functions) {
    for (const profiler::Instruction& instruction : function.instructions) {
      if (!instruction.frame || samples.locations[samples.frames[*instruction.frame].location].line != line_of("chase"))
        continue;
      loads += has(ptx.at(value_of(instruction.ptx_line) - 1), "ld.global") ? 1 : 0;
    }
  }
  CHECK(loads != 0);
  std::string groups;
  for (const profiler::StallReason& reason : samples.reasons) groups += join(name(reason.group), ' ');
  CHECK(groups == "memory issue throttle sync execution ");
}

TEST_CASE("without nvdisasm, lines or the module, samples keep their counts and say what is missing", "[profiler]") {
  SampleRecords records = everywhere("unlined.cubin");
  records.counts[{2, "_Z4lostv", 32}] = {9, 0, 0, 0, 0};
  const Samples samples = profiler::to_samples(records, {}, "cuda:0");
  const std::string report = view(samples, profiler::SampleView::sass);
  INFO(report);
  CHECK((has(report, "nvdisasm was not found") && has(report, "-lineinfo") && has(report, "did not show a module") &&
         has(report, "lost()")));
  CHECK(has(view(samples, profiler::SampleView::ptx), "It has no PTX"));
  std::uint64_t all = 0;
  for (const profiler::FunctionSummary& function : summarize(samples, {.noise_floor = 0})) all += function.row.self;
  CHECK(all == 5 * (records.counts.size() - 1) + 9);
}

TEST_CASE("SASS is taken from nvdisasm by section and offset, and its failure is a note", "[profiler]") {
  const Scratch scratch;
  SampleRecords records = everywhere("sm_90.cubin");
  const auto with = [&](const std::string& script) {
    records.disassembler = scratch.write("nvdisasm", "#!/bin/sh\n" + script);
    std::filesystem::permissions(records.disassembler, std::filesystem::perms::owner_all);
    return view(profiler::to_samples(records, {}, "cuda:0"), profiler::SampleView::sass);
  };
  const std::string listed = with(R"(head -c 4 "$4" | grep -q ELF || exit 1
cat <<'TEXT'
.text._Z5churnPjj:
        /*0010*/                   S2R R3, SR_TID.X ;
.text._Z5chasePKjPjj:
.L_x_1:
        /*0020*/              @!P0 BRA `(.L_x_1) ;
TEXT)");
  INFO(listed);
  CHECK((has(listed, "0010  S2R R3, SR_TID.X\n") && has(listed, "0020  @!P0 BRA `(.L_x_1)\n") && !has(listed, "Note")));
  CHECK(has(with("echo it is too old >&2; exit 1"), "failed: it is too old"));
}

TEST_CASE("a table of lines that cannot be read costs only its lines", "[profiler]") {
  SampleRecords records = everywhere("sm_90.cubin");
  std::string& cubin = records.modules[1];
  const std::string_view table = gantry::Elf(cubin, "it").contents(".debug_line");
  // The version, which follows the length.
  cubin[static_cast<std::size_t>(table.data() - cubin.data()) + 4] = 5;
  const std::string report = view(profiler::to_samples(records, {}, "cuda:0"), profiler::SampleView::ptx);
  INFO(report);
  CHECK((has(report, "some lines are missing") && !has(report, "only their offsets") && has(report, "ld.param")));
}

TEST_CASE("a damaged cubin loses no sample, whichever byte it is", "[profiler]") {
  SampleRecords records = everywhere("sm_90.cubin");
  std::erase_if(records.counts, [](const auto& entry) { return entry.first.offset > 64; });
  const std::string whole = records.modules[1];
  for (std::size_t at = 0; at < whole.size(); at += at < 6000 || at + 3000 > whole.size() ? 37U : 1009U) {
    (records.modules[1] = whole)[at] = static_cast<char>(whole[at] ^ (at % 2 == 0 ? 0x80 : 0x03));
    std::uint64_t all = 0;
    const Samples samples = profiler::to_samples(records, {}, "cuda:0");
    for (const profiler::FunctionSummary& function : summarize(samples, {.noise_floor = 0}))
      all += function.row.samples;
    INFO(at);
    REQUIRE(all == 5 * records.counts.size());
    view(samples, profiler::SampleView::ptx);
  }
}
