#pragma once

#include <map>
#include <vector>

#include "ptx/ir/ir.hpp"
#include "ptx/ptx.hpp"
#include "ptx/spirv/writer.hpp"

namespace gantry::ptx::spirv {

/// The types, values and variables of a kernel's SPIR-V, each declared when it is first needed. A register that lives
/// across blocks is a variable; any other is just the id of its latest value.
class Emitter : public Writer {
 public:
  Emitter(const ir::Kernel& emitted, const Target& device);

  using Writer::type;
  Id type(ir::Type scalar);
  Id integer(unsigned bits);
  Id words(std::size_t count);
  Id pointer(spv::StorageClass storage, Id pointee) { return type(spv::OpTypePointer, {storage, pointee}); }
  Id word(std::uint32_t number) { return read({ir::Type::i32, true, number}); }

  void begin_block(ir::BlockId block) { block_ = block; }
  Id read(const ir::Value& value);
  void assign(const ir::Value& target_register, Id value);

  /// Each `key` has one variable.
  Id variable(unsigned key, spv::StorageClass storage, Id pointee);
  Id builtin(spv::BuiltIn which, Id pointee);
  const Words& interface() const noexcept { return interface_; }

  const ir::Kernel& kernel;
  const Target& target;
  /// Whether threads can see each other's writes at all. If not, no access needs to say that they may.
  const bool communicates;
  Position position;

 private:
  struct Register {
    bool crosses_blocks = false;
    ir::BlockId block = ir::no_block;
    Id value = 0;
    Id variable = 0;
  };

  Id variable_of(const ir::Value& value);

  std::vector<Register> registers_;
  ir::BlockId block_ = 0;
  std::map<unsigned, Id> variables_;
  Words interface_;
};

void emit_arithmetic(Emitter& out, const ir::Instruction& instruction);
void emit_halves(Emitter& out, const ir::Instruction& instruction);
void emit_access(Emitter& out, const ir::Instruction& instruction);
void emit_image(Emitter& out, const ir::Instruction& instruction);
/// Built-in values, fences, barriers and the operations of a subgroup.
void emit_group(Emitter& out, const ir::Instruction& instruction);

}  // namespace gantry::ptx::spirv
