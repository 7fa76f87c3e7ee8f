#include "compile/bundle.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "base/text.hpp"

namespace gantry::compile {
namespace {

constexpr std::uint32_t line_info_flag = 1;
constexpr std::uint32_t survey_flag = 2;

void append_number(std::string& to, std::size_t number) {
  for (unsigned shift = 0; shift < 32; shift += 8) to += static_cast<char>(number >> shift);
}

void append_string(std::string& to, std::string_view bytes) {
  append_number(to, bytes.size());
  to += bytes;
}

void append_survey(std::string& to, const Survey& survey) {
  append_number(to, survey.size());
  for (const auto& [symbol, facts] : survey) {
    append_string(to, symbol);
    append_number(to, facts.size());
    for (const Fact& fact : facts) {
      append_string(to, name(fact.lint));
      append_number(to, fact.level == LintLevel::allow ? 0 : 1);
      append_number(to, fact.amount);
      append_string(to, fact.what);
      append_string(to, fact.file);
      append_number(to, static_cast<std::size_t>(fact.line));
      append_string(to, fact.text);
    }
  }
}

/// Only a binary or PTX is ever loaded from a bundle: it needs no compiler, and holds no other bundle.
ModuleFormat format_called(std::string_view called) {
  for (const ModuleFormat format : {ModuleFormat::ptx, ModuleFormat::cubin, ModuleFormat::fatbin,
                                    ModuleFormat::code_object, ModuleFormat::spirv, ModuleFormat::bitcode}) {
    if (name(format) == called) return format;
  }
  return ModuleFormat::automatic;
}

class Reader {
 public:
  Reader(std::string_view bytes, std::string_view name) : bytes_(bytes), name_(name) {}

  Bundle read() {
    read_header();
    Bundle bundle{string("the source's name")};
    for (std::size_t left = count("images", most_images); left > 0; --left) bundle.images.push_back(read_image());
    if (next_ != bytes_.size()) damaged(next_, "more follows the last image");
    return bundle;
  }

 private:
  void read_header() {
    if (take(bundle_magic.size(), "the magic number") != bundle_magic) damaged(0, "it does not start as a bundle does");
    if (const std::size_t version = number("the version"); version != bundle_version) {
      refuse(ErrorCode::invalid_module, "has version ", version, " of the bundle format at byte ", field_,
             ", but this library reads version ", bundle_version, "; compile it again, or use a newer Gantry");
    }
    const std::size_t size = count("bytes", most_bundle_bytes);
    if (size > bytes_.size()) damaged(bytes_.size(), text::join("it is cut short of its ", size, " bytes"));
    if (size < bytes_.size()) damaged(size, "more follows its end");
    const std::string_view checksum = take(sizeof(Digest), "the checksum");
    if (checksum != digest_of(bytes_.substr(next_)).view()) damaged(field_, "the checksum does not match what follows");
  }

  Image read_image() {
    Image image{string("an architecture"), format_called(string("a format"))};
    const std::size_t flags = number("an image's flags");
    image.line_info = (flags & line_info_flag) != 0;
    for (std::size_t left = count_more(instantiations_, "instantiations", most_instantiations); left > 0; --left)
      image.instantiations.push_back({string("an instantiation"), string("a symbol")});
    image.code = long_string("an image's code");
    if ((flags & survey_flag) != 0) image.survey = read_survey();
    return image;
  }

  Survey read_survey() {
    const auto entries = [&] { return count_more(survey_entries_, "kernels and findings", most_survey_entries); };
    Survey survey;
    for (std::size_t kernels = entries(); kernels > 0; --kernels) {
      KernelFacts& kernel = survey.emplace_back(KernelFacts{std::string(long_string("a symbol"))});
      for (std::size_t facts = entries(); facts > 0; --facts) read_fact(kernel.facts);
    }
    return survey;
  }

  /// Skips that of a lint which this version does not know.
  void read_fact(std::vector<Fact>& facts) {
    const auto lint = std::ranges::find(all_lints(), string("a lint"), [](Lint one) { return name(one); });
    Fact fact;
    fact.level = number("a level") == 0 ? LintLevel::allow : LintLevel::warn;
    fact.amount = number("an amount");
    fact.what = long_string("a message");
    fact.file = long_string("a file's name");
    fact.line = static_cast<int>(count("lines", INT32_MAX));
    fact.text = long_string("a listing");
    if (lint == all_lints().end()) return;
    fact.lint = *lint;
    facts.push_back(std::move(fact));
  }

  std::string_view take(std::size_t size, std::string_view what) {
    if (size > bytes_.size() - next_) damaged(next_, text::join(what, " runs past the end"));
    field_ = next_;
    next_ += size;
    return bytes_.substr(field_, size);
  }

  std::size_t number(std::string_view what) {
    std::size_t value = 0;
    const std::string_view bytes = take(4, what);
    for (std::size_t i = bytes.size(); i-- > 0;) value = value << 8U | static_cast<unsigned char>(bytes[i]);
    return value;
  }

  void limit(std::size_t value, std::string_view what, std::size_t most) const {
    if (value <= most) return;
    refuse(ErrorCode::limit_exceeded, "states ", value, ' ', what, " at byte ", field_, ", but a bundle may have ",
           most, "; split the module");
  }

  std::size_t count(std::string_view what, std::size_t most) {
    const std::size_t value = number("a count");
    limit(value, what, most);
    return value;
  }

  /// For a limit on the sum of several counts.
  std::size_t count_more(std::size_t& sum, std::string_view what, std::size_t most) {
    const std::size_t added = number("a count");
    limit(sum += added, what, most);
    return added;
  }

  std::string_view string(std::string_view what) { return take(count("bytes in a name", most_name_bytes), what); }
  std::string_view long_string(std::string_view what) { return take(number("a size"), what); }

  [[noreturn]] void damaged(std::size_t offset, std::string_view how) const {
    refuse(ErrorCode::invalid_module, "is damaged at byte ", offset, ": ", how, "; copy or compile it again");
  }

  template <class... Parts>
  [[noreturn]] void refuse(ErrorCode code, const Parts&... message) const {
    throw Error({code, text::join("the bundle '", name_, "' ", message...)});
  }

  const std::string_view bytes_;
  const std::string_view name_;
  /// Where the field that was read last starts, and where it ends.
  std::size_t field_ = 0;
  std::size_t next_ = 0;
  std::size_t instantiations_ = 0;
  std::size_t survey_entries_ = 0;
};

}  // namespace

std::string write_bundle(const Bundle& bundle) {
  std::string bytes(bundle_header_bytes, '\0');
  append_string(bytes, bundle.name);
  append_number(bytes, bundle.images.size());
  for (const Image& image : bundle.images) {
    append_string(bytes, image.architecture);
    append_string(bytes, name(image.format));
    append_number(bytes, (image.line_info ? line_info_flag : 0) | (image.survey ? survey_flag : 0));
    append_number(bytes, image.instantiations.size());
    for (const auto& [asked, symbol] : image.instantiations) {
      append_string(bytes, asked);
      append_string(bytes, symbol);
    }
    append_string(bytes, image.code);
    if (image.survey) append_survey(bytes, *image.survey);
  }
  seal_bundle(bytes);
  // The limits are the reader's.
  read_bundle(bytes, bundle.name);
  return bytes;
}

Bundle read_bundle(std::string_view bytes, std::string_view name) { return Reader(bytes, name).read(); }

void seal_bundle(std::string& bytes) {
  std::string header(bundle_magic);
  append_number(header, bundle_version);
  append_number(header, std::min<std::size_t>(bytes.size(), UINT32_MAX));
  header += digest_of(std::string_view(bytes).substr(bundle_header_bytes)).view();
  bytes.replace(0, bundle_header_bytes, header);
}

}  // namespace gantry::compile
