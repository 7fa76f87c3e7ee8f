#include "ptx/syntax/parser.hpp"

#include <algorithm>
#include <utility>

#include "ptx/limits.hpp"
#include "ptx/syntax/lexer.hpp"
#include "ptx/syntax/operands.hpp"
#include "ptx/syntax/variables.hpp"

namespace gantry::ptx::syntax {
namespace {

using Kind = Token::Kind;

/// Advice to NVIDIA's assembler.
constexpr auto tuning_directives = std::to_array<std::string_view>(
    {".minnctapersm", ".maxnctapersm", ".maxnreg", ".noreturn", ".maxclusterrank", ".local_maxnreg"});

/// Compilers write a byte that is not ASCII as three octal digits.
std::string unquoted(std::string_view string) {
  std::string result;
  const auto is_octal = [&](std::size_t at) { return string[at] >= '0' && string[at] <= '7'; };
  for (std::size_t at = 1; at + 1 < string.size(); ++at) {
    const bool escaped = string[at] == '\\';
    if (escaped) ++at;
    if (!escaped || !is_octal(at)) {
      result += string[at];
      continue;
    }
    int code = 0;
    for (const std::size_t end = at + 3; at < end && is_octal(at); ++at) code = code * 8 + string[at] - '0';
    result += static_cast<char>(code);
    --at;
  }
  return result;
}

class Parser {
 public:
  explicit Parser(Module& module) : module_(module), lexer_(module.text) {}

  void parse_module() {
    lexer_.expect(".version");
    lexer_.expect(Kind::float64, "a version, such as 7.0");
    lexer_.expect(".target");
    do lexer_.expect(Kind::word, "a target, such as sm_75");
    while (lexer_.accept(","));
    const Position position = lexer_.peek().position;
    if (!lexer_.accept(".address_size") || small_number() != 64) malformed(position, "expected '.address_size 64'");

    while (!lexer_.is(Kind::end)) {
      if (parse_debug_directive()) continue;
      const bool external = lexer_.accept(".extern");
      if (!external && !lexer_.accept(".visible") && !lexer_.accept(".weak")) lexer_.accept(".common");
      if (lexer_.is(".entry") || lexer_.is(".func")) {
        parse_function();
      } else if (lexer_.accept(".alias")) {
        skip_to(";");
      } else if (storage_named(lexer_.peek().text) && !lexer_.is(".reg") && !lexer_.is(".param")) {
        parse_declarations(module_.scopes.front(), external);
      } else {
        lexer_.refuse("a function or a variable");
      }
    }
  }

 private:
  std::uint32_t small_number() {
    const Token token = lexer_.expect(Kind::integer, "a number");
    if (token.value > INT32_MAX) malformed(token.position, "the number is too large");
    return static_cast<std::uint32_t>(token.value);
  }

  void skip_to(std::string_view closer) {
    while (!lexer_.is(closer) && !lexer_.is(Kind::end)) lexer_.take();
    lexer_.expect(closer);
  }

  void skip_line(std::uint32_t line) {
    while (!lexer_.is(Kind::end) && lexer_.peek().position.line == line) lexer_.take();
  }

  bool parse_debug_directive() {
    const std::uint32_t line = lexer_.peek().position.line;
    if (lexer_.accept(".loc")) {
      const std::uint32_t file = small_number();
      // Line 0 marks code that the compiler has merged or moved. The line before it is the best guess.
      if (const std::uint32_t source_line = small_number(); source_line != 0) source_ = {0, 0, file, source_line};
      small_number();
      if (lexer_.is(",")) skip_line(line);
    } else if (lexer_.accept(".file")) {
      std::string& path = module_.source_files[small_number()];
      path = unquoted(lexer_.expect(Kind::string, "a file's name").text);
      if (lexer_.is(Kind::string)) path += '/' + unquoted(lexer_.take().text);
      if (lexer_.is(",")) skip_line(line);
    } else if (lexer_.accept(".section")) {
      skip_to("}");
    } else if (lexer_.accept(".pragma")) {
      skip_to(";");
    } else {
      return false;
    }
    return true;
  }

  const Declaration* declare(Scope& scope, Declaration declaration) {
    const Declaration& kept = module_.declarations.emplace_back(std::move(declaration));
    const auto [entry, added] = (kept.run ? scope.runs : scope.names).emplace(kept.name, &kept);
    if (!added && !kept.external) {
      if (!entry->second->external) malformed(kept.position, '\'', kept.name, "' is declared twice");
      entry->second = &kept;
    }
    return &kept;
  }

  void parse_declarations(Scope& scope, bool external) {
    Declaration attributes = parse_attributes(lexer_);
    attributes.external = external;
    do declare(scope, parse_declarator(lexer_, attributes, initialized_bytes_));
    while (lexer_.accept(","));
    lexer_.expect(";");
  }

  std::vector<const Declaration*> parse_parameters(Scope& scope) {
    std::vector<const Declaration*> parameters;
    if (!lexer_.accept("(")) return parameters;
    while (!lexer_.accept(")")) {
      if (!parameters.empty()) lexer_.expect(",");
      if (!lexer_.is(".param") && !lexer_.is(".reg")) lexer_.refuse("a parameter");
      parameters.push_back(declare(scope, parse_declarator(lexer_, parse_attributes(lexer_), initialized_bytes_)));
    }
    return parameters;
  }

  std::array<std::uint32_t, 3> parse_extents() {
    std::array<std::uint32_t, 3> extents{small_number(), 1, 1};
    for (std::size_t axis = 1; axis < extents.size() && lexer_.accept(","); ++axis) extents[axis] = small_number();
    return extents;
  }

  void parse_function_directives(Function& function) {
    while (lexer_.is(Kind::directive)) {
      if (parse_debug_directive()) continue;
      const std::string_view directive = lexer_.take().text;
      const auto extents = lexer_.is(Kind::integer) ? parse_extents() : std::array<std::uint32_t, 3>{};
      if (directive == ".maxntid") {
        function.max_block = extents;
      } else if (directive == ".reqntid") {
        function.required_block = extents;
      } else if (std::ranges::count(tuning_directives, directive) == 0) {
        function.obstacle = directive;
      }
    }
  }

  void parse_function() {
    Scope& scope = module_.scopes.emplace_back(Scope{&module_.scopes.front()});
    Function function{.is_kernel = lexer_.take().text == ".entry"};
    if (!function.is_kernel) function.results = parse_parameters(scope);
    const Token name = lexer_.expect(Kind::word, "a function's name");
    function.name = name.text;
    function.position = name.position;
    function.parameters = parse_parameters(scope);
    source_ = {};
    parse_function_directives(function);
    if (lexer_.accept(";")) return;
    lexer_.expect("{");
    parse_block(function, scope, 0);
    if (!module_.functions.emplace(name.text, std::move(function)).second)
      malformed(name.position, '\'', name.text, "' is defined twice");
  }

  void parse_block(Function& function, const Scope& outer, std::size_t depth) {
    check_nesting(lexer_, depth);
    Scope& scope = module_.scopes.emplace_back(Scope{&outer});
    while (!lexer_.accept("}")) {
      if (lexer_.accept("{")) {
        parse_block(function, scope, depth + 1);
      } else if (const bool external = lexer_.accept(".extern"); external || storage_named(lexer_.peek().text)) {
        parse_declarations(scope, external);
      } else if (!lexer_.accept(";") && !parse_debug_directive()) {
        function.body.push_back(parse_statement(scope));
        check_limit(function.body.back().position, function.body.size(), limits::instructions,
                    "instructions in a function");
      }
    }
  }

  Statement parse_statement(Scope& scope) {
    const Position start = lexer_.peek().position;
    Statement statement{{start.line, start.column, source_.source_file, source_.source_line}, &scope};
    if (lexer_.accept("@")) {
      statement.guard = {Operand::Kind::name, lexer_.accept("!"), lexer_.expect(Kind::word, "a predicate").text};
    }
    const Token first = lexer_.expect(Kind::word, "an instruction");
    if (!statement.guard && lexer_.accept(":")) {
      statement.label = declare(scope, parse_label(first));
      return statement;
    }
    statement.opcode = first.text;
    const bool is_call = first.text == "call" || first.text == "call.uni";
    while (!lexer_.accept(";")) {
      if (!statement.operands.empty() && !lexer_.accept(",")) lexer_.refuse("',' or ';'");
      statement.operands.push_back(parse_operand(lexer_, is_call));
    }
    return statement;
  }

  Declaration parse_label(const Token& name) {
    Declaration label{name.text, name.position, Storage::label};
    if (lexer_.accept(".branchtargets")) {
      do label.targets.push_back(lexer_.expect(Kind::word, "a label").text);
      while (lexer_.accept(","));
      lexer_.expect(";");
    } else if (lexer_.accept(".callprototype") || lexer_.accept(".calltargets")) {
      skip_to(";");
    }
    return label;
  }

  Module& module_;
  Lexer lexer_;
  Position source_;
  std::uint64_t initialized_bytes_ = 0;
};

}  // namespace

void parse_text(Module& module) {
  check_limit({1, 1}, module.text.size(), limits::text_bytes, "bytes of PTX");
  Parser(module).parse_module();
}

void parse(Module& module) {
  parse_text(module);
  place_variables(module);
}

}  // namespace gantry::ptx::syntax
