#include "ptx/spirv/emitter.hpp"

namespace gantry::ptx::spirv {

using namespace ir;
using namespace spv;

namespace {

using Section = Writer::Section;

constexpr auto orders_shared = static_cast<std::uint32_t>(MemorySemanticsAcquireReleaseMask) |
                               MemorySemanticsWorkgroupMemoryMask | MemorySemanticsMakeAvailableMask |
                               MemorySemanticsMakeVisibleMask;
/// PTX's barriers and fences order global memory too.
constexpr std::uint32_t orders_all = orders_shared | MemorySemanticsUniformMemoryMask;

Id builtin(Emitter& out, Builtin which) {
  if (which == Builtin::invocation) return out.builtin(BuiltInLocalInvocationIndex, out.words(1));
  if (which == Builtin::subgroup || which == Builtin::lane) {
    out.require(CapabilityGroupNonUniform);
    return out.builtin(which == Builtin::lane ? BuiltInSubgroupLocalInvocationId : BuiltInSubgroupId, out.words(1));
  }
  const auto index = static_cast<std::uint32_t>(which) - static_cast<std::uint32_t>(Builtin::group_x);
  return out.compute(OpCompositeExtract, out.words(1),
                     {out.builtin(index < 3 ? BuiltInWorkgroupId : BuiltInNumWorkgroups, out.words(3)), index % 3});
}

Id of_subgroup(Emitter& out, const Instruction& instruction) {
  Words in{out.word(ScopeSubgroup)};
  for (const Value& operand : instruction.operands) in.push_back(out.read(operand));
  out.require(instruction.op == ir::Op::shuffle ? CapabilityGroupNonUniformShuffle : CapabilityGroupNonUniformBallot);
  if (instruction.op == ir::Op::ballot)
    return out.compute(OpCompositeExtract, out.words(1), {out.compute(OpGroupNonUniformBallot, out.words(4), in), 0});
  return out.compute(instruction.op == ir::Op::shuffle ? OpGroupNonUniformShuffle : OpGroupNonUniformBroadcastFirst,
                     out.words(1), in);
}

}  // namespace

void emit_group(Emitter& out, const Instruction& instruction) {
  if (instruction.op == ir::Op::fence) {
    out.write(Section::code, OpMemoryBarrier,
              {out.word(instruction.access.block_scope ? ScopeWorkgroup : ScopeQueueFamily), out.word(orders_all)});
  } else if (instruction.op == ir::Op::clock) {
    if (!out.target.clock) unsupported(instruction.position, "a clock, which the device lacks");
    out.require(Section::extensions, OpExtension, literal("SPV_KHR_shader_clock"));
    out.require(CapabilityShaderClockKHR);
    out.assign(instruction.results[0], out.compute(OpReadClockKHR, out.integer(64), {out.word(ScopeSubgroup)}));
  } else if (instruction.op == ir::Op::barrier || instruction.op == ir::Op::warp_barrier) {
    if (instruction.op == ir::Op::warp_barrier) out.require(CapabilityGroupNonUniformBallot);
    const Id scope = out.word(instruction.op == ir::Op::barrier ? ScopeWorkgroup : ScopeSubgroup);
    const bool is_narrow = instruction.op == ir::Op::barrier && instruction.access.space == Space::shared;
    out.write(Section::code, OpControlBarrier, {scope, scope, out.word(is_narrow ? orders_shared : orders_all)});
  } else {
    out.assign(instruction.results[0],
               instruction.op == ir::Op::builtin ? builtin(out, instruction.builtin) : of_subgroup(out, instruction));
  }
}

}  // namespace gantry::ptx::spirv
