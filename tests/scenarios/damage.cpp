#include "tests/scenarios/damage.hpp"

#include <elf.h>
#include <sys/resource.h>

#include <cstdlib>
#include <cstring>
#include <iostream>

#include <gantry/gantry.hpp>

#include "tests/support/files.hpp"

void test::load_damaged() {
  const char* const asked = std::getenv("GANTRY_TEST_DAMAGES");
  const std::size_t tries = asked != nullptr ? std::stoul(asked) : 300;
  const char* const named = std::getenv("GANTRY_TEST_MODULE");
  const std::filesystem::path file = data(named != nullptr ? named : "");
  const std::string whole = read_file(file);
  const gantry::Device device = gantry::open();
  gantry::set_log_callback([](gantry::LogLevel, std::string_view) {});
  const auto load = [&](const std::string& bytes) {
    const auto image = std::as_bytes(std::span(bytes));
    if (file.parent_path().filename() == "link") {
      device.link({{.path = data("link/caller.ptx")}, {.image = image}});
      return;
    }
    const gantry::Module module = device.load_module(image);
    for (const gantry::KernelName& kernel : module.kernels()) module.kernel(kernel.symbol);
  };

  load(whole);
  std::size_t refused = 0;
  for (std::size_t i = 0; i < tries; ++i) {
    // A prime, so that the places fall on every field of a table.
    const std::size_t at = i * 7919 % whole.size();
    std::cout << at << ' ' << std::flush;
    std::string damaged = whole;
    damaged[at] = static_cast<char>(damaged[at] ^ (i % 2 == 0 ? 0x5A : 0x81));
    try {
      load(damaged);
    } catch (const gantry::Error&) {
      ++refused;
    }
  }
  load(whole);
  std::cout << "\nrefused " << (refused == 0 ? "none" : refused == tries ? "all" : "some") << ", and goes on\n";
}

void test::link_damaged() {
  const gantry::Device device = gantry::open();
  const std::vector<std::byte> whole =
      gantry::compile_file(data("callee.cu").string(), {{.architectures = {device.properties().architecture}},
                                                        {device.backend()},
                                                        gantry::ModuleFormat::cubin,
                                                        true})
          .image;
  const auto link = [&](const std::vector<std::byte>& image) {
    device.link({{.path = data("link/caller.ptx")}, {.image = image}});
  };
  link(whole);
  Elf64_Ehdr header{};
  std::memcpy(&header, whole.data(), sizeof header);
  for (std::size_t i = 0; i < header.e_shnum; ++i) {
    const std::size_t at = header.e_shoff + i * sizeof(Elf64_Shdr) + offsetof(Elf64_Shdr, sh_type);
    if (whole.at(at + 3) != std::byte{SHT_LOPROC >> 24U}) continue;
    for (const std::byte flipped : {std::byte{0x01}, std::byte{0x04}}) {
      std::vector<std::byte> damaged = whole;
      damaged[at] ^= flipped;
      try {
        link(damaged);
      } catch (const gantry::Error& error) {
        std::cout << error.message() << '\n' << std::flush;
      }
    }
  }
  link(whole);
  std::cout << "goes on\n";
}

void test::link_repeatedly() {
  const gantry::Device device = gantry::open();
  const auto work_of_children = [] {
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return usage.ru_minflt + usage.ru_utime.tv_usec + usage.ru_stime.tv_usec + usage.ru_maxrss;
  };
  for (const std::string kind : {"ptx", "o", "o", "a"}) {
    if (kind == "a") setenv("CUDA_VISIBLE_DEVICES", "", 1);
    const auto before = work_of_children();
    const gantry::LinkResult linked =
        device.link({{.path = data("link/caller.ptx")}, {.path = data("link/callee." + kind)}});
    device.load_module(linked.image).kernel("call");
    std::cout << kind << (work_of_children() != before ? ": tried\n" : ": alone\n") << linked.log;
  }
}
