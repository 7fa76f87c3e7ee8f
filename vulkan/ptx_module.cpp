#include "vulkan/ptx_module.hpp"

#include <algorithm>
#include <iterator>

#include "base/arithmetic.hpp"
#include "base/lazy.hpp"
#include "vulkan/kernel.hpp"
#include "vulkan/translator.hpp"

namespace gantry::vulkan {
namespace {

/// More than the lockstep form takes for the largest block.
constexpr std::size_t room_for_scratch = 8 * kibibyte;

class PtxKernel final : public Kernel {
 public:
  PtxKernel(Services& services, const Translator& translator, const std::string& module, const std::string& symbol,
            backend::Address variables)
      : Kernel(services.context, symbol, module),
        translator_(translator),
        variables_(variables),
        reports_(services.reports),
        textures_(services.textures) {
    const ptx::Signature& signature = translator.module().kernel(symbol);
    check_parameters(signature.parameter_bytes, most_parameter_bytes);
    parameter_bytes_ = static_cast<std::uint32_t>(round_up(std::max<std::size_t>(signature.parameter_bytes, 1), 4));
    for (const ptx::Parameter& parameter : signature.parameters) {
      info_.parameters.push_back(
          {parameter.bytes, parameter.floating ? backend::ParameterKind::floating : backend::ParameterKind::unknown});
      slots_.push_back({parameter.offset, parameter.bytes});
    }
    limit_block(signature);

    // What does not depend on the shape is refused here, with the likeliest one.
    const bool fixed = info_.fixed_block.x != 0;
    const ptx::Layout layout =
        translate({fixed ? signature.required_block : std::array{info_.suggested_block_threads, 1U, 1U}}).layout;
    check_shared(layout.static_shared_bytes);
    info_.static_shared_bytes = layout.static_shared_bytes;
    local_bytes_ = layout.local_bytes;
    constant_bytes_ = translator.module().constant_bytes();
    if (layout.has_dynamic_shared || layout.reads_dynamic_shared_size) least_dynamic_shared_ = 0;
    const std::size_t room = context_.adapter.properties.limits.max_shared_bytes - layout.static_shared_bytes;
    if (!layout.reads_dynamic_shared_size) roundable_shared_ = room - std::min(room, room_for_scratch);
  }

 private:
  /// The block is flattened along x.
  void limit_block(const ptx::Signature& signature) {
    std::uint32_t& most = info_.max_block_threads;
    most = std::min(most, context_.adapter.limits.maxComputeWorkGroupSize[0]);
    const auto [x, y, z] = signature.required_block;
    if (x != 0 && (y == 0 || z == 0 || static_cast<double>(x) * y * z > most)) {
      fail(ErrorCode::limit_exceeded, label_, " requires blocks of ", Dim3(x, y, z),
           " threads, but the device allows 1 to ", most);
    }
    if (x != 0) info_.fixed_block = {x, y, z};
    if (signature.max_block_threads != 0) most = std::min(most, signature.max_block_threads);
    info_.suggested_block_threads = std::min(info_.suggested_block_threads, most);
  }

  ptx::Translation translate(const ptx::Shape& shape) const {
    ptx::Translation translation = translator_.translate(entry_, shape);
    if (translation.layout.has_loops) refuse_loops_if_unsafe();
    return translation;
  }

  Program specialize(const Shape& shape) const override {
    auto [spirv, layout] = translate({shape.block, shape.shared_bytes, shape.in_parts});
    const std::size_t own = std::size_t{layout.static_shared_bytes} + shape.shared_bytes;
    check_shared(layout.shared_bytes, text::join(", ", layout.shared_bytes - std::min(own, layout.shared_bytes),
                                                 " of them for its warps and barriers"));
    return {std::move(spirv),
            {},
            layout.uses_subgroups,
            layout.push_bytes,
            layout.parameters_in_memory ? parameter_bytes_ : 0,
            push_ending_for(layout),
            layout.uses_textures ? &textures_.get(context_) : nullptr};
  }

  std::vector<std::byte> push_ending_for(const ptx::Layout& layout) const {
    std::vector<std::byte> bytes;
    const auto append = [&](auto value) {
      std::ranges::copy(std::as_bytes(std::span(&value, 1)), std::back_inserter(bytes));
    };
    if (layout.variables_offset) append(variables_);
    if (layout.reports_offset) {
      const Reports::Reporter& reporter = reporter_.get(reports_, label_, translator_.module());
      append(reporter.address());
      append(reporter.number());
    }
    return bytes;
  }

  const Translator& translator_;
  const backend::Address variables_;
  Reports& reports_;
  Lazy<TextureTable>& textures_;
  mutable Lazy<Reports::Reporter> reporter_;
  std::uint32_t parameter_bytes_ = 0;
};

std::unique_ptr<backend::Memory> create_variables(Services& services, const ptx::Module& module,
                                                  const std::string& name) {
  const std::uint64_t bytes = round_up(module.variable_bytes(), 4);
  const std::size_t allowed = services.context.adapter.properties.limits.max_allocation_bytes;
  if (bytes == 0) return nullptr;
  if (bytes > allowed) {
    fail(ErrorCode::limit_exceeded, '\'', name, "' has ", bytes, " bytes of variables, but the device allows ", allowed,
         "; use buffers for the large ones");
  }
  auto memory = services.allocator.allocate(backend::Placement::device, bytes);
  const std::vector<std::byte> image = module.initial_variables(memory->address());
  const auto staged = image.empty() ? nullptr : services.allocator.allocate(backend::Placement::pinned, image.size());
  Stream stream(services, 0);
  Status status = stream.fill({memory->address(), bytes, 0, 4});
  if (status.ok() && staged) {
    std::ranges::copy(image, staged->host_pointer());
    status = stream.copy({backend::Direction::host_to_device, staged->address(), memory->address(), {image.size()}});
  }
  // Even after a failure, since the memory is about to go.
  require(stream.synchronize());
  require(status);
  return memory;
}

class PtxModule final : public backend::Module {
 public:
  PtxModule(Services& services, const backend::Code& code)
      : services_(services),
        name_(code.name),
        translator_(services.context, code),
        variables_(create_variables(services, translator_.module(), name_)) {}

  Status list_kernels(std::vector<std::string>& symbols) noexcept override {
    return guarded([&] {
      for (const ptx::Signature& kernel : translator_.module().kernels()) symbols.push_back(kernel.symbol);
    });
  }

  Status find_kernel(const std::string& symbol, std::unique_ptr<backend::Kernel>& kernel) noexcept override {
    return guarded([&] {
      kernel =
          std::make_unique<PtxKernel>(services_, translator_, name_, symbol, variables_ ? variables_->address() : 0);
    });
  }

  Status find_variable(const std::string& symbol, backend::Variable& variable) noexcept override {
    return guarded([&] {
      const std::optional<ptx::Variable> found = translator_.module().variable(symbol);
      if (!found) fail(ErrorCode::not_found, '\'', name_, "' has no variable '", symbol, '\'');
      variable = {variables_->address() + found->offset, found->bytes};
    });
  }

 private:
  Services& services_;
  std::string name_;
  Translator translator_;
  std::unique_ptr<backend::Memory> variables_;
};

}  // namespace

std::unique_ptr<backend::Module> load_ptx(Services& services, const backend::Code& code) {
  return std::make_unique<PtxModule>(services, code);
}

}  // namespace gantry::vulkan
