#include <array>
#include <bit>

#include "ptx/spirv/emitter.hpp"
#include "ptx/texture_handle.hpp"

// Each thread may have a handle of its own, so every index into the table is marked as differing. Drivers see for
// themselves where it cannot.
namespace gantry::ptx::spirv {

using namespace ir;
using namespace spv;

namespace {

using Section = Writer::Section;

class ImageAccess {
 public:
  ImageAccess(Emitter& out, const Instruction& instruction)
      : out_(out),
        instruction_(instruction),
        image_(instruction.image),
        is_float_(!instruction.results.empty() && is_float(instruction.results[0].type)),
        channel_(is_float_ ? out.type(Type::f32) : out.type(OpTypeInt, {32, image_.is_signed ? 1U : 0U})),
        texel_(out.type(OpTypeVector, {channel_, 4})) {}

  void sample() {
    out_.require(CapabilitySampledImageArrayNonUniformIndexing);
    const Id sampled = out_.type(OpTypeSampledImage, {image_type(dimension(), 1, ImageFormatUnknown)});
    const Id texture = descriptor(textures::sampled_images, sampled);
    assign(out_.compute(OpImageSampleExplicitLod, texel_,
                        {texture, vector(2, axes()), ImageOperandsLodMask, out_.read(instruction_.operands[1])}));
  }

  void fetch() {
    out_.require(CapabilitySampledBuffer);
    out_.require(CapabilityUniformTexelBufferArrayNonUniformIndexing);
    const Id buffer = descriptor(textures::texel_buffers, image_type(DimBuffer, 1, ImageFormatUnknown));
    assign(out_.compute(OpImageFetch, texel_, {buffer, out_.read(instruction_.operands[1])}));
  }

  void read() { assign(out_.compute(OpImageRead, texel_, {storage_image(), vector(1, axes())})); }

  void write() { out_.write(Section::code, OpImageWrite, {storage_image(), vector(1, axes()), vector(1 + axes(), 4)}); }

 private:
  Dim dimension() const { return image_.geometry == Geometry::volume ? Dim3D : Dim2D; }
  std::uint32_t axes() const { return image_.geometry == Geometry::plane ? 2 : 3; }

  Id image_type(Dim dim, std::uint32_t use, ImageFormat format) {
    return out_.type(OpTypeImage, {channel_, dim, 0, image_.geometry == Geometry::layers ? 1U : 0U, 0, use, format});
  }

  Id storage_image() {
    constexpr std::array formats{ImageFormatR8ui, ImageFormatR16ui, ImageFormatR32ui, ImageFormatRg32ui,
                                 ImageFormatRgba32ui};
    out_.require(CapabilityStorageImageExtendedFormats);
    out_.require(CapabilityStorageImageArrayNonUniformIndexing);
    const ImageFormat format = formats.at(static_cast<std::size_t>(std::countr_zero(image_.bytes)));
    return descriptor(textures::storage_images, image_type(dimension(), 2, format));
  }

  /// Each type has a variable of its own over the binding.
  Id descriptor(textures::Binding binding, Id type) {
    constexpr unsigned after_builtins = 1U << 16U;
    out_.require(CapabilityRuntimeDescriptorArray);
    out_.require(CapabilityShaderNonUniform);
    const Id table =
        out_.variable(after_builtins + type, StorageClassUniformConstant, out_.type(OpTypeRuntimeArray, {type}));
    out_.decorate(table, {DecorationDescriptorSet, 0});
    out_.decorate(table, {DecorationBinding, binding});
    if (binding == textures::storage_images) out_.decorate(table, {DecorationAliased});
    const Id index = out_.compute(OpCopyObject, out_.words(1), {out_.read(instruction_.operands[0])});
    const Id pointer = out_.compute(OpAccessChain, out_.pointer(StorageClassUniformConstant, type), {table, index});
    const Id loaded = out_.compute(OpLoad, type, {pointer});
    for (const Id id : {index, pointer, loaded}) out_.decorate(id, {DecorationNonUniform});
    return loaded;
  }

  Id vector(std::size_t first, std::uint32_t count) {
    Words parts;
    for (const Value& part : std::span(instruction_.operands).subspan(first, count)) parts.push_back(out_.read(part));
    const Id type = out_.type(OpTypeVector, {out_.type(instruction_.operands[first].type), count});
    return out_.compute(OpCompositeConstruct, type, parts);
  }

  void assign(Id texel) {
    if (image_.is_signed) texel = out_.compute(OpBitcast, out_.words(4), {texel});
    for (std::uint32_t i = 0; i < 4; ++i) {
      const Value& result = instruction_.results[i];
      out_.assign(result, out_.compute(OpCompositeExtract, out_.type(result.type), {texel, i}));
    }
  }

  Emitter& out_;
  const Instruction& instruction_;
  const Image& image_;
  bool is_float_;
  Id channel_;
  Id texel_;
};

}  // namespace

void emit_image(Emitter& out, const Instruction& instruction) {
  ImageAccess access(out, instruction);
  if (instruction.op == ir::Op::sample) access.sample();
  if (instruction.op == ir::Op::fetch) access.fetch();
  if (instruction.op == ir::Op::read_texel) access.read();
  if (instruction.op == ir::Op::write_texel) access.write();
}

}  // namespace gantry::ptx::spirv
