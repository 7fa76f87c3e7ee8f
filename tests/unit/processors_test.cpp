#include "base/os/processors.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

using gantry::os::processor_quota;

TEST_CASE("the quota of processors is the least of a group and those above it", "[threads]") {
  const test::Scratch root;
  CHECK(processor_quota(root.path()) == std::nullopt);
  root.write("proc/self/cgroup", "0::/outer/in:ner\n");
  root.write("sys/fs/cgroup/outer/in:ner/cpu.max", "max 100000\n");
  CHECK(processor_quota(root.path()) == std::nullopt);
  root.write("sys/fs/cgroup/cpu.max", "600000 100000\n");
  CHECK(processor_quota(root.path()) == 6U);
  root.write("sys/fs/cgroup/outer/cpu.max", "125000 50000\n");
  CHECK(processor_quota(root.path()) == 2U);
  root.write("sys/fs/cgroup/outer/in:ner/cpu.max", "1000 100000\n");
  CHECK(processor_quota(root.path()) == 1U);
}

TEST_CASE("the quota of processors is found in control groups of version 1, and odd files are no quota", "[threads]") {
  const test::Scratch root;
  root.write("proc/self/cgroup", "junk\n\n5:cpuset:/a\n4:cpu,cpuacct:/docker/1f\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  for (const char* none : {"-1\n", "", "many\n", "0\n"}) {
    root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", none);
    CHECK(processor_quota(root.path()) == std::nullopt);
  }
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "300000\n");
  CHECK(processor_quota(root.path()) == 3U);
}
