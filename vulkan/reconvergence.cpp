#include "vulkan/reconvergence.hpp"

#include <algorithm>
#include <cstring>
#include <spirv.hpp>

#include "vulkan/spirv.hpp"

namespace gantry::vulkan {

void require_maximal_reconvergence(std::vector<std::uint32_t>& module) {
  constexpr std::uint32_t maximally_reconverges = 6023;
  const std::vector<Instruction> all = instructions_of(module);
  const auto first = [&](spv::Op op) { return std::ranges::find(all, op, &Instruction::opcode)->words; };
  const auto modes = first(spv::OpExecutionMode).data() - module.data();
  const auto imports = first(spv::OpExtInstImport).data() - module.data();
  const std::uint32_t function = first(spv::OpEntryPoint)[2];

  constexpr std::string_view extension = "SPV_KHR_maximal_reconvergence";
  Words name(extension.size() / 4 + 1);
  std::memcpy(name.data(), extension.data(), extension.size());
  const auto insert = [&](std::ptrdiff_t at, spv::Op op, Words words) {
    words.insert(words.begin(),
                 static_cast<std::uint32_t>(words.size() + 1) << spv::WordCountShift | static_cast<std::uint32_t>(op));
    module.insert(module.begin() + at, words.begin(), words.end());
  };
  insert(modes, spv::OpExecutionMode, {function, maximally_reconverges});
  insert(imports, spv::OpExtension, name);
}

}  // namespace gantry::vulkan
