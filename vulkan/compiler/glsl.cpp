#include "vulkan/compiler/glsl.hpp"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <string>
#include <vector>

#include "base/os/system.hpp"

namespace gantry::vulkan {
namespace {

using backend::CompileRequest;

constexpr int default_version = 450;
constexpr std::size_t deepest_include = 100;
constexpr auto messages = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);  // NOLINT(*EnumCastOutOfRange)

// glslang pastes file names into #line directives as they are. So the characters that would break one are swapped for
// control characters on the way in, and back on the way out.
constexpr std::string_view breaking = "\"\\\n";
constexpr std::string_view stand_ins = "\1\2\3";

std::string translated(std::string text, std::string_view from, std::string_view to) {
  for (char& letter : text) {
    if (const std::size_t at = from.find(letter); at != std::string_view::npos) letter = to[at];
  }
  return text;
}

std::string disguised(std::string name) { return translated(std::move(name), breaking, stand_ins); }
std::string revealed(std::string text) { return translated(std::move(text), stand_ins, breaking); }

class Includer final : public glslang::TShader::Includer {
 public:
  explicit Includer(std::span<const std::string> folders) : folders_(folders) {}

  IncludeResult* includeLocal(const char* header, const char* includer, std::size_t depth) override {
    return depth <= deepest_include ? open(std::filesystem::path(revealed(includer)).parent_path() / header) : nullptr;
  }

  IncludeResult* includeSystem(const char* header, const char* /*includer*/, std::size_t depth) override {
    if (depth > deepest_include) return nullptr;
    for (const std::string& folder : folders_) {
      if (IncludeResult* found = open(std::filesystem::path(folder) / header)) return found;
    }
    return nullptr;
  }

  /// All results live as long as the includer.
  void releaseInclude(IncludeResult* /*result*/) override {}

 private:
  IncludeResult* open(const std::filesystem::path& path) {
    std::string unused_reason;
    const auto contents = os::read_file(path.string(), unused_reason);
    if (!contents) return nullptr;
    const std::string& source = sources_.emplace_back(text::clean_source(*contents));
    return &results_.emplace_back(disguised(path.string()), source.data(), source.size(), nullptr);
  }

  std::span<const std::string> folders_;
  std::deque<std::string> sources_;
  std::deque<IncludeResult> results_;
};

/// glslang writes "ERROR: FILE:12: ...", and the file's name may hold colons too.
void locate_error(ErrorDetails& failure) {
  constexpr std::string_view prefix = "ERROR: ";
  for (std::string_view line : text::split(failure.log, '\n')) {
    if (!line.starts_with(prefix)) continue;
    line.remove_prefix(prefix.size());
    for (std::size_t colon = line.find(':'); colon != std::string_view::npos; colon = line.find(':', colon + 1)) {
      std::string_view rest = line.substr(colon + 1);
      const auto number = text::take_number(rest);
      if (!number || !rest.starts_with(": ")) continue;
      failure.file = line.substr(0, colon);
      failure.line = *number;
      return;
    }
  }
}

[[noreturn]] void refuse(const CompileRequest& request, const char* log) {
  ErrorDetails failure{
      ErrorCode::compilation_failed, text::join('\'', request.source.name, "' does not compile"), {}, revealed(log)};
  locate_error(failure);
  throw backend::Failure(std::move(failure));
}

}  // namespace

std::string glslang_version() {
  const glslang::Version version = glslang::GetVersion();
  return text::join(version.major, '.', version.minor, '.', version.patch);
}

backend::Compiled compile_glsl(const CompileRequest& request) {
  static const bool started = glslang::InitializeProcess();
  if (!started) backend::fail(ErrorCode::unavailable, "glslang does not start");
  const char* const source = request.source.bytes.c_str();
  const std::string file = disguised(request.source.name);
  const char* const name = file.c_str();
  const std::string preamble = "#extension GL_GOOGLE_include_directive : enable\n" + define_lines(request);
  glslang::TShader shader(EShLangCompute);
  shader.setStringsWithLengthsAndNames(&source, nullptr, &name, 1);
  shader.setPreamble(preamble.c_str());
  shader.setEnvInput(glslang::EShSourceGlsl, EShLangCompute, glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_2);
  shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_5);
  Includer includer(request.include_paths);
  if (!shader.parse(GetDefaultResources(), default_version, false, messages, includer))
    refuse(request, shader.getInfoLog());

  glslang::TProgram program;
  program.addShader(&shader);
  if (!program.link(messages)) refuse(request, program.getInfoLog());
  glslang::SpvOptions options;
  options.generateDebugInfo = request.source.line_info;
  std::vector<unsigned> words;
  glslang::GlslangToSpv(*program.getIntermediate(EShLangCompute), words, &options);
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size() * sizeof(unsigned));
  return {.code = {ModuleFormat::spirv, request.source.name, std::string(bytes), request.source.line_info},
          .log = std::string(text::trim(revealed(text::join(shader.getInfoLog(), program.getInfoLog()))))};
}

}  // namespace gantry::vulkan
