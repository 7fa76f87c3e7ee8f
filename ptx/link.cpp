// The parser finds a name wherever it is declared, so the modules can simply follow each other. What must change is
// little: the later headers and weak definitions go, private names that clash get a suffix, and files are renumbered.

#include "ptx/link.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "base/demangle.hpp"
#include "ptx/syntax/lexer.hpp"
#include "ptx/syntax/parser.hpp"

namespace gantry::ptx {
namespace {

using syntax::Lexer;
using syntax::Token;
using Kind = Token::Kind;

/// What a driver supplies. A kernel that calls one which Vulkan lacks is refused alone, as it is looked up.
constexpr auto system_calls = std::to_array<std::string_view>({"vprintf", "__assertfail", "malloc", "free"});

/// A function, or a declaration of variables, outside every function.
struct Item {
  enum class Linkage { internal, external, strong, weak };

  Linkage linkage = Linkage::internal;
  std::string_view text{};
  std::vector<std::string_view> names{};
  bool is_definition = true;
  bool is_dynamic_shared = false;
  bool is_dropped = false;

  bool is_common() const { return text.starts_with(".common"); }
};

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) != 0;
}

void skip_past(Lexer& lexer, std::string_view last) {
  while (!lexer.is(Kind::end) && !lexer.accept(last)) lexer.take();
}

bool starts_item(const Lexer& lexer) {
  return is_one_of(lexer.peek().text, {".extern", ".visible", ".weak", ".common", ".entry", ".func", ".global",
                                       ".const", ".shared", ".local"});
}

/// The text is known to parse.
Item take_item(Lexer& lexer) {
  using enum Item::Linkage;
  const std::string_view::iterator start = lexer.peek().text.begin();
  Item item{lexer.is(".extern")                        ? external
            : lexer.is(".visible")                     ? strong
            : lexer.is(".weak") || lexer.is(".common") ? weak
                                                       : internal};
  bool is_function = false;
  bool expects_name = true;
  for (int depth = 0; !lexer.is(Kind::end);) {
    const Token token = lexer.take();
    item.text = {start, token.text.end()};
    depth += is_one_of(token.text, {"(", "{", "["}) ? 1 : is_one_of(token.text, {")", "}", "]"}) ? -1 : 0;
    if (depth != 0) continue;
    if (token.text == ".pragma") {
      skip_past(lexer, ";");
    } else if (token.kind == Kind::word && std::exchange(expects_name, false)) {
      item.names.push_back(token.text);
    } else if (token.text == ";" || (is_function && token.text == "}")) {
      item.is_definition = item.linkage != external && (!is_function || token.text == "}");
      break;
    }
    is_function = is_function || is_one_of(token.text, {".entry", ".func"});
    expects_name = expects_name || (token.text == "," && !is_function);
    item.is_dynamic_shared = item.is_dynamic_shared || (token.text == ".shared" && item.linkage == external);
  }
  return item;
}

class Part {
 public:
  explicit Part(const Unit& given) : unit(given) {
    validate();
    Lexer lexer(unit.text);
    skip_past(lexer, ".address_size");
    const std::string_view last = lexer.take().text;
    header = {unit.text.begin(), last.end()};
    while (!lexer.is(Kind::end)) {
      if (starts_item(lexer)) {
        items.push_back(take_item(lexer));
      } else if (lexer.take().text == ".section") {
        skip_past(lexer, "}");
      }
    }
    for (Lexer words(unit.text); !words.is(Kind::end);) {
      if (const Token token = words.take(); token.kind == Kind::word) ++mentions[token.text];
    }
  }

  /// Appends all but the header. Its files are numbered after `files`, which is then raised to the last of them.
  void write(std::string& out, std::uint64_t& files) const {
    std::string_view::iterator copied = header.end();
    const auto replace = [&](std::string_view part, std::string_view with) {
      if (part.begin() < copied) return;
      out.append(copied, part.begin()).append(with);
      copied = part.end();
    };
    const std::uint64_t first_file = files + 1;
    auto item = items.begin();
    std::string_view previous;
    for (Lexer lexer(unit.text); !lexer.is(Kind::end);) {
      const Token token = lexer.take();
      if (item != items.end() && token.text.begin() == item->text.begin()) {
        if (item->is_dropped) replace(item->text, "");
        ++item;
      } else if (const auto name = renamed.find(token.text); name != renamed.end() && token.kind == Kind::word) {
        replace(token.text, name->second);
      } else if (token.kind == Kind::integer && is_one_of(previous, {".file", ".loc"})) {
        files = std::max(files, first_file + token.value);
        replace(token.text, std::to_string(first_file + token.value));
      }
      previous = token.text;
    }
    out.append(copied, unit.text.end()).append("\n");
  }

  Unit unit;
  std::string_view header;
  std::vector<Item> items;
  std::map<std::string_view, std::size_t> mentions;
  std::map<std::string_view, std::string> renamed;

 private:
  void validate() const {
    syntax::Module module{std::string(unit.text), std::string(unit.name)};
    try {
      syntax::parse_text(module);
    } catch (const Refusal& refusal) {
      const Position& at = refusal.position;
      throw Error({ErrorCode::compilation_failed,
                   text::join('\'', unit.name, "' is not valid PTX: at line ", at.line, ", column ", at.column, ", ",
                              refusal.message),
                   {},
                   {},
                   std::string(unit.name),
                   static_cast<int>(at.line)});
    }
  }
};

template <class... Parts>
[[noreturn]] void refuse(std::string_view symbol, const Parts&... reason) {
  throw Error({ErrorCode::compilation_failed, text::join('\'', text::demangled(std::string(symbol)), "' ", reason...)});
}

/// Keeps one definition of each public name, and returns those names.
std::set<std::string_view> choose_definitions(std::vector<Part>& parts) {
  std::map<std::string_view, std::pair<const Part*, const Item*>> owners;
  for (const Item::Linkage linkage : {Item::Linkage::strong, Item::Linkage::weak}) {
    for (Part& part : parts) {
      for (Item& item : part.items) {
        if (item.linkage != linkage || !item.is_definition) continue;
        for (const std::string_view name : item.names) {
          const auto [owner, is_first] = owners.try_emplace(name, &part, &item);
          const auto [other, kept] = owner->second;
          item.is_dropped = !is_first;
          // Common ones may differ in size, and the largest would have to be kept.
          if (is_first || (item.is_common() ? item.text == kept->text : linkage == Item::Linkage::weak)) continue;
          refuse(name, "has multiple definitions: in '", other->unit.name, "' and in '", part.unit.name, '\'');
        }
      }
    }
  }
  std::set<std::string_view> defined;
  for (const auto& [name, owner] : owners) defined.insert(name);
  return defined;
}

void require_defined(const Part& part, const std::set<std::string_view>& defined) {
  for (const Item& item : part.items) {
    if (item.linkage != Item::Linkage::external || item.is_dynamic_shared) continue;
    for (const std::string_view name : item.names) {
      if (part.mentions.at(name) > 1 && !defined.contains(name) && std::ranges::count(system_calls, name) == 0)
        refuse(name, "is used in '", part.unit.name, "', but no input defines it");
    }
  }
}

/// Gives a new name to each private symbol that another part mentions.
void keep_private(Part& part, const std::vector<Part>& parts) {
  const auto is_taken = [&](std::string_view name, bool by_others_only) {
    return std::ranges::any_of(parts, [&](const Part& other) {
      return (&other != &part || !by_others_only) && other.mentions.contains(name);
    });
  };
  for (const Item& item : part.items) {
    // Dynamic shared memory is one place under any name, but each declaration has its own alignment.
    if (item.linkage != Item::Linkage::internal && !item.is_dynamic_shared) continue;
    for (const std::string_view name : item.names) {
      if (!is_taken(name, true)) continue;
      std::string unique = text::join(name, '$', &part - parts.data());
      while (is_taken(unique, false)) unique += '$';
      part.renamed.emplace(name, std::move(unique));
    }
  }
}

}  // namespace

std::string link(std::span<const Unit> units) {
  std::vector<Part> parts(units.begin(), units.end());
  const std::set<std::string_view> defined = choose_definitions(parts);
  for (const Part& part : parts) require_defined(part, defined);
  for (Part& part : parts) keep_private(part, parts);
  std::string linked(parts.at(0).header);
  std::uint64_t files = 0;
  for (const Part& part : parts) part.write(linked, files);
  return linked;
}

}  // namespace gantry::ptx
