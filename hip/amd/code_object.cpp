#include "hip/amd/code_object.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/elf.hpp"

namespace gantry::hip {
namespace {

using Json = nlohmann::json;

constexpr std::uint32_t metadata_note = 32;

Elf open_elf(const backend::Code& code) { return {code.bytes, text::join("the code object '", code.name, '\'')}; }

/// The parser recurses, so a damaged note must not lead it deep.
class ShallowCheck final : public nlohmann::json_sax<Json> {
 public:
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool key(string_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return ++depth_ <= most_depth; }
  bool start_array(std::size_t /*size*/) override { return ++depth_ <= most_depth; }
  bool end_object() override { return depth_-- > 0; }
  bool end_array() override { return depth_-- > 0; }
  bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const Json::exception& /*error*/) override {
    return false;
  }

 private:
  static constexpr int most_depth = 16;

  int depth_ = 0;
};

KernelMetadata kernel_of(const Json& entry) {
  const auto number = [&](const char* key) { return entry.value(key, std::size_t{0}); };
  KernelMetadata kernel{.symbol = entry.at(".name"),
                        .wave_lanes = number(".wavefront_size"),
                        .scalar_registers = number(".sgpr_count"),
                        .vector_registers = number(".vgpr_count"),
                        .spilled_vector_registers = number(".vgpr_spill_count"),
                        .shared_bytes = number(".group_segment_fixed_size"),
                        .stack_bytes = number(".private_segment_fixed_size"),
                        .has_open_stack = entry.value(".uses_dynamic_stack", false)};
  if (const auto block = entry.find(".reqd_workgroup_size"); block != entry.end()) {
    const auto axes = block->get<std::array<std::uint32_t, 3>>();
    kernel.fixed_block = Dim3(axes[0], axes[1], axes[2]);
  }
  for (const Json& argument : entry.value(".args", Json::array())) {
    const std::string kind = argument.at(".value_kind");
    kernel.calls_host |= kind == "hidden_hostcall_buffer";
    if (kind.starts_with("hidden_")) continue;
    // "global_buffer" does not make it a pointer: a struct that holds one pointer, and nothing else, has that kind too.
    kernel.parameters.push_back({.size = argument.at(".size"), .name = argument.value(".name", "")});
  }
  return kernel;
}

}  // namespace

Metadata read_metadata(const backend::Code& code) {
  const Elf elf = open_elf(code);
  Metadata metadata;
  for (const std::string_view note : elf.notes(metadata_note)) {
    if (ShallowCheck check; !Json::sax_parse(note, &check, Json::input_format_t::msgpack)) elf.refuse();
    try {
      const Json all = Json::from_msgpack(note);
      const std::string target = all.value("amdhsa.target", "");
      metadata.architecture = target.substr(std::min(target.find("gfx"), target.size()));
      for (const Json& kernel : all.at("amdhsa.kernels")) metadata.kernels.push_back(kernel_of(kernel));
    } catch (const Json::exception&) {
      elf.refuse();
    }
  }
  if (metadata.architecture.empty()) elf.refuse("names no architecture; it is damaged, or older than version 4");
  return metadata;
}

std::map<std::uint64_t, MachineFunction> read_functions(const backend::Code& code) {
  const Elf elf = open_elf(code);
  std::map<std::uint64_t, MachineFunction> functions;
  for (const Elf64_Shdr& table : elf.sections(SHT_SYMTAB)) {
    const std::string_view symbols = elf.contents(table);
    const std::string_view names = elf.contents(elf.section(table.sh_link));
    for (std::uint64_t at = 0; at < symbols.size(); at += sizeof(Elf64_Sym)) {
      const auto symbol = elf.read<Elf64_Sym>(symbols, at);
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF) continue;
      const Elf64_Shdr text = elf.section(symbol.st_shndx);
      functions[symbol.st_value] = {elf.part(names, symbol.st_name, names.find('\0', symbol.st_name) - symbol.st_name),
                                    elf.part(elf.contents(text), symbol.st_value - text.sh_addr, symbol.st_size)};
    }
  }
  return functions;
}

}  // namespace gantry::hip
