#define CATCH_CONFIG_RUNNER
#include "tests/support/session.hpp"

#include <execinfo.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>
#include <set>

#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
using Listener = Catch::EventListenerBase;
using Catch::Clara::Opt;
#else
using Listener = Catch::TestEventListenerBase;
using Catch::clara::Opt;
#endif

namespace {

struct Tally {
  int passed = 0;
  int failed = 0;
  int skipped = 0;
  bool skipping = false;
  std::string selector;
  /// Of the running test.
  std::set<std::string> topics;
  /// How many passed and how many failed, by topic.
  std::map<std::string, std::pair<int, int>> outcomes;
} tally;

struct Counter : Listener {
  using Listener::Listener;

  void testCaseEnded(const Catch::TestCaseStats& stats) override {
    ++(stats.totals.assertions.failed != 0 ? tally.failed : tally.skipping ? tally.skipped : tally.passed);
    tally.topics.insert("all");
    for (const std::string& topic : tally.topics) {
      auto& [passed, failed] = tally.outcomes[topic];
      failed += stats.totals.assertions.failed != 0 ? 1 : 0;
      passed += stats.totals.assertions.failed == 0 && !tally.skipping ? 1 : 0;
    }
    tally.topics.clear();
    tally.skipping = false;
  }
};

/// Catch2 says which test a signal has ended, and then passes it on to this. A sanitizer has its own handler.
void print_stack_at_crash() {
  static std::array<void*, 64> frames;
  // The first call loads the unwinder, which a handler could not.
  backtrace(frames.data(), 1);
  struct sigaction action{};
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  action.sa_handler = [](int number) {
    backtrace_symbols_fd(frames.data(), backtrace(frames.data(), frames.size()), STDERR_FILENO);
    raise(number);
  };
  for (const int number : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV}) {
    struct sigaction before{};
    if (sigaction(number, nullptr, &before) == 0 && before.sa_handler == SIG_DFL) sigaction(number, &action, nullptr);
  }
}

}  // namespace

CATCH_REGISTER_LISTENER(Counter)

const std::string& test::selector() { return tally.selector; }

bool test::is_pool_off() {
  const char* const setting = std::getenv("GANTRY_POOL");
  return setting != nullptr && std::string_view(setting) == "off";
}

void test::count_for(std::string_view topic) { tally.topics.emplace(topic); }

void test::skip(const std::string& reason) {
  tally.skipping = true;
  std::cout << "skipped \"" << Catch::getResultCapture().getCurrentTestName() << "\": " << reason << '\n';
}

int test::run_session(int argc, char** argv, void (*before_tests)(), std::string (*describe)()) {
  std::string record;
  Catch::Session session;
  session.cli(session.cli() |
              Opt(tally.selector, "selector")["--backend"]("the device to test, as GANTRY_BACKEND names it") |
              Opt(record, "file")["--record"]("appends the counts for each feature, for tools/feature-table"));
  if (const int status = session.applyCommandLine(argc, argv); status != 0) return status;
  if (session.config().listTests() || session.config().listTags() || session.config().showHelp()) return session.run();
#if !__has_include(<catch2/catch_test_macros.hpp>)
  if (session.config().listTestNamesOnly()) return session.run();
#endif
  // Never the user's cache, and never one that an earlier run has filled.
  const Scratch cache;
  setenv("GANTRY_CACHE_DIR", cache.path().c_str(), 1);
  print_stack_at_crash();
  // So that a run which is killed shows how far it came.
  std::cout << std::unitbuf;
  before_tests();
  const int status = session.run();
  if (!record.empty() && describe != nullptr) {
    std::ofstream file(record, std::ios::app);
    file << describe();
    for (const auto& [topic, counts] : tally.outcomes)
      file << "tests\t" << topic << '\t' << counts.first << '\t' << counts.second << '\n';
    if (!file.flush()) {
      std::cout << "cannot write " << record << '\n';
      return 1;
    }
  }
  std::cout << tally.passed << " passed, " << tally.failed << " failed, " << tally.skipped << " skipped\n";
  return status != 0 || tally.passed + tally.skipped == 0 ? 1 : 0;
}
