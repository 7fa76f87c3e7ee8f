#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <utility>

#include "ptx/ir/builder.hpp"
#include "ptx/ptx.hpp"
#include "ptx/syntax/tree.hpp"

namespace gantry::ptx::lower {

using namespace ir;
using syntax::Declaration;
using syntax::Scalar;
using syntax::Storage;

/// What the functions of one kernel share.
struct Context {
  const syntax::Module& module;
  const Target& target;
  const Shape& shape;
  Builder& builder;
  /// Of kernel parameters, and of shared and local variables. Without recursion, each needs one place only.
  std::unordered_map<const Declaration*, std::uint64_t> offsets{};
  Value carry = builder.new_register(Type::boolean);
  BlockId exit = builder.new_block();
};

/// An address and the space that it is in.
struct Address {
  Term value;
  Space space;
};

/// The parameter of a call, held as one register for each word in use.
using Words = std::map<std::uint64_t, Value>;

/// The names of one function, at one place where it is inlined.
class Frame {
 public:
  /// A declaration, with the number of the register within a run, and the lane of a vector.
  struct Named {
    const Declaration* declaration;
    std::uint64_t number = 0;
    std::optional<unsigned> lane{};
  };

  Frame(Context& shared, const syntax::Function& lowered) : context(shared), function(lowered) {}

  static std::optional<Named> look_up(const syntax::Scope& scope, std::string_view name);

  Term register_of(const Named& named);
  BlockId label(const syntax::Scope& scope, std::string_view name);
  Address address_of(const Declaration& variable);

  /// Null for a parameter that lies in memory.
  std::shared_ptr<Words> words_of(const Declaration& parameter);
  void bind(const Declaration& parameter, std::shared_ptr<Words> words) { parameters_[&parameter] = std::move(words); }

  /// Lowers the function's body at the builder's place, and leaves the builder after it.
  void lower_body();

  Context& context;
  const syntax::Function& function;
  const BlockId end = context.builder.new_block();

 private:
  std::uint64_t place(const Declaration& variable, std::uint64_t& used, std::uint64_t limit, const char* what);

  std::map<std::tuple<const Declaration*, std::uint64_t, unsigned>, Value> registers_;
  std::unordered_map<const Declaration*, BlockId> labels_;
  std::unordered_map<const Declaration*, std::shared_ptr<Words>> parameters_;
};

}  // namespace gantry::ptx::lower
