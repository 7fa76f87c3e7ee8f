#include "api/src/signature.hpp"

#include <algorithm>
#include <array>

#include "api/src/spelling.hpp"
#include "base/demangle.hpp"
#include "base/text.hpp"

namespace gantry::detail {
namespace {

using Kind = ValueType::Kind;

struct Spelling {
  std::string_view text;
  ValueType type;
};

template <class T>
constexpr Spelling spelled(std::string_view text) {
  return {text, value_type<T>()};
}

constexpr std::array scalars{spelled<bool>("bool"),
                             spelled<char>("char"),
                             spelled<signed char>("signed char"),
                             spelled<unsigned char>("unsigned char"),
                             spelled<short>("short"),
                             spelled<unsigned short>("unsigned short"),
                             spelled<int>("int"),
                             spelled<unsigned>("unsigned int"),
                             spelled<long>("long"),
                             spelled<unsigned long>("unsigned long"),
                             spelled<long long>("long long"),
                             spelled<unsigned long long>("unsigned long long"),
                             spelled<float>("float"),
                             spelled<double>("double")};

int nesting(char letter) { return letter == '(' || letter == '<' ? 1 : letter == ')' || letter == '>' ? -1 : 0; }

std::vector<std::string> split_parameters(std::string_view list) {
  std::vector<std::string> types;
  int depth = 0;
  for (const char letter : list) {
    depth += nesting(letter);
    if (types.empty() || (letter == ',' && depth == 0)) types.emplace_back();
    if (!types.back().empty() || (letter != ',' && letter != ' ')) types.back() += letter;
  }
  return types;
}

bool strip_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

/// Returns whether one of them was `const`.
bool strip_qualifiers(std::string_view& type) {
  strip_suffix(type, " restrict");
  strip_suffix(type, " volatile");
  return strip_suffix(type, " const");
}

ValueType parse_value(std::string_view type) {
  if (type.ends_with('*')) return value_type<void*>();
  const auto* found = std::ranges::find(scalars, type, &Spelling::text);
  return found != scalars.end() ? found->type : ValueType{};
}

/// The host may know a struct or an enum under another name, or as its bits, so only built-in types are compared.
bool differ(const ValueType& one, const ValueType& other) {
  return one.kind != Kind::other && other.kind != Kind::other && (one.kind != other.kind || one.size != other.size);
}

bool agrees_with_source(std::string_view type, const ParameterType& given) {
  strip_qualifiers(type);
  const ValueType value = parse_value(type);
  if (given.value.kind == Kind::handle)
    return value.kind == Kind::unsigned_integer || type == "__hip_texture*" || type == "__hip_surface*";
  if (differ(value, given.value)) return false;
  if (!strip_suffix(type, "*")) {
    // These may be pointers all the same: to a function, to an array, or behind a name such as `T::pointer`.
    return given.value.kind != Kind::pointer || type.ends_with(')') || type.ends_with(']') ||
           type.find("::") != std::string_view::npos;
  }
  const bool is_const = strip_qualifiers(type);
  // What a pointer to handles points to has as many names.
  const bool agrees = given.pointee.kind == Kind::handle ? agrees_with_source(type, {given.pointee})
                                                         : !differ(parse_value(type), given.pointee);
  return given.value.kind == Kind::pointer && agrees && (is_const || !given.pointee_is_const);
}

struct KindRule {
  backend::ParameterKind kind;
  std::string_view text;
  std::array<Kind, 3> takes;
};

constexpr auto kind_rules = std::to_array<KindRule>({
    {backend::ParameterKind::pointer, "a pointer", {Kind::pointer, Kind::handle}},
    {backend::ParameterKind::buffer, "a buffer", {Kind::pointer}},
    {backend::ParameterKind::signed_integer, "a signed integer", {Kind::signed_integer, Kind::character}},
    {backend::ParameterKind::unsigned_integer,
     "an unsigned integer",
     {Kind::unsigned_integer, Kind::boolean, Kind::handle}},
    {backend::ParameterKind::unsigned_or_pointer,
     "an unsigned integer or a pointer",
     {Kind::unsigned_integer, Kind::pointer, Kind::handle}},
    {backend::ParameterKind::floating, "a floating-point number", {Kind::floating}},
});

std::string describe(const ValueType& type) {
  if (type.kind == Kind::pointer) return "a pointer";
  if (type.kind == Kind::handle) return "a texture's or surface's handle";
  const auto* found = std::ranges::find_if(
      scalars, [&](const Spelling& scalar) { return scalar.type.kind == type.kind && scalar.type.size == type.size; });
  return found != scalars.end() ? std::string(found->text) : "another type";
}

std::string describe(const ParameterType& type) {
  if (type.value.kind != Kind::pointer) return describe(type.value);
  return text::join("a pointer to ", type.pointee_is_const ? "const " : "", describe(type.pointee));
}

}  // namespace

Symbol::Symbol(std::string symbol) : mangled(std::move(symbol)), name(mangled) {
  std::string source = text::demangled(mangled);
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  for (std::size_t at = 0; (at = source.find(anonymous)) != std::string::npos;) source.erase(at, anonymous.size());
  if (!source.ends_with(')')) return;

  std::size_t open = source.size() - 1;
  for (int depth = -1; depth != 0 && open > 0;) depth += nesting(source[--open]);
  parameter_types = split_parameters(std::string_view(source).substr(open + 1, source.size() - open - 2));
  // Only a template's name has its return type.
  const std::size_t start = source.starts_with("void ") ? 5 : 0;
  if (open > start) name = source.substr(start, open - start);
}

bool Symbol::is_called(std::string_view asked) const {
  return asked == mangled || plain_spelling(asked) == plain_spelling(name);
}

std::optional<std::string> find_mismatch(const Symbol& symbol, std::span<const backend::Parameter> declared,
                                         std::span<const ParameterType> given) {
  const bool typed = symbol.parameter_types.size() == declared.size();
  const auto label = [&](std::size_t i) {
    const std::string& detail = typed ? symbol.parameter_types[i] : declared[i].name;
    return text::join("parameter ", i + 1, detail.empty() ? "" : text::join(" (", detail, ')'));
  };
  if (given.size() != declared.size()) {
    return text::join("it takes ", declared.size(), " parameters, but the signature has ", given.size(),
                      given.size() < declared.size() ? text::join("; ", label(given.size()), " is missing") : "");
  }
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (given[i].value.size != declared[i].size) {
      return text::join(label(i), " has ", declared[i].size, " bytes, but ", given[i].value.size, " in the signature");
    }
    if (typed && !agrees_with_source(symbol.parameter_types[i], given[i])) {
      return text::join(label(i), " is ", describe(given[i]), " in the signature");
    }
    const auto* rule = std::ranges::find(kind_rules, declared[i].kind, &KindRule::kind);
    if (rule != kind_rules.end() && given[i].value.kind != Kind::other &&
        std::ranges::count(rule->takes, given[i].value.kind) == 0) {
      return text::join(label(i), " is ", rule->text, ", but ", describe(given[i]), " in the signature");
    }
  }
  return std::nullopt;
}

std::vector<ParameterType> declared_types(const Symbol& symbol, std::span<const backend::Parameter> declared) {
  std::vector<ParameterType> types;
  for (const backend::Parameter& parameter : declared) {
    ParameterType type{.value = {.size = parameter.size}};
    const auto* rule = std::ranges::find(kind_rules, parameter.kind, &KindRule::kind);
    if (rule != kind_rules.end()) type.value.kind = rule->takes.front();
    if (symbol.parameter_types.size() == declared.size()) {
      std::string_view spelt = symbol.parameter_types[types.size()];
      strip_qualifiers(spelt);
      type.value.kind = parse_value(spelt).kind;
      if (strip_suffix(spelt, "*")) {
        type.pointee_is_const = strip_qualifiers(spelt);
        type.pointee = parse_value(spelt);
      }
    }
    types.push_back(type);
  }
  return types;
}

bool plainly_fits(const ParameterType& declared, const ParameterType& given) noexcept {
  return declared.value.size == given.value.size && !differ(declared.value, given.value) &&
         (declared.value.kind == Kind::pointer) == (given.value.kind == Kind::pointer) &&
         !differ(declared.pointee, given.pointee) && (declared.pointee_is_const || !given.pointee_is_const);
}

bool may_fit(const Symbol& symbol, std::span<const ParameterType> given) {
  return symbol.name == symbol.mangled || std::ranges::equal(symbol.parameter_types, given, agrees_with_source);
}

}  // namespace gantry::detail
