// The JSON of results, both ways, from one list of each struct's members. docs/profile-format.md describes it.

#include <array>
#include <istream>
#include <limits>
#include <map>

#include "api/src/entry.hpp"
#include "profiler/output/json_writer.hpp"
#include "profiler/output/terminal.hpp"
#include "profiler/validation.hpp"

namespace gantry::profiler {
namespace {

using std::chrono::nanoseconds;

constexpr int format_version = 1;
/// The format's own is 5. The library destroys what it has parsed by a loop, but copies it by recursion.
constexpr int deepest_nesting = 16;

template <class T>
struct Members;

// `visit(object, each)` calls `each(key, member)`. The array that a result ends with is left out.
#define GANTRY_MEMBERS(Type, ...)                                      \
  template <>                                                          \
  struct Members<Type> {                                               \
    static void visit(auto& object, const auto& each) { __VA_ARGS__; } \
  }
#define KEY(member) each(#member, object.member)

GANTRY_MEMBERS(Track, KEY(device), KEY(number));
GANTRY_MEMBERS(LaunchShape, KEY(grid), KEY(block), KEY(shared_bytes));
GANTRY_MEMBERS(TraceEvent, KEY(kind), KEY(name), KEY(id), KEY(track), KEY(start), KEY(duration), KEY(shape), KEY(bytes),
               KEY(is_overhead));
GANTRY_MEMBERS(Timing, KEY(kind), KEY(name), KEY(calls), KEY(total), KEY(share), KEY(mean), KEY(deviation),
               KEY(minimum), KEY(maximum));
GANTRY_MEMBERS(TraceSummary, KEY(events), KEY(host_time), KEY(device_time), KEY(timings));
GANTRY_MEMBERS(Trace, KEY(duration), KEY(dropped), KEY(is_external), KEY(notes), KEY(tracks));
GANTRY_MEMBERS(Metric, KEY(name), KEY(label), KEY(unit));
GANTRY_MEMBERS(MeasuredLaunch, KEY(id), KEY(kernel), KEY(grid), KEY(block), KEY(registers), KEY(stream), KEY(duration),
               KEY(values));
GANTRY_MEMBERS(KernelMetrics, KEY(kernel), KEY(calls), KEY(total), KEY(share), KEY(means));
GANTRY_MEMBERS(Metrics, KEY(device), KEY(passes), KEY(skipped), KEY(notes), KEY(metrics));
GANTRY_MEMBERS(StallReason, KEY(name), KEY(group));
GANTRY_MEMBERS(Symbol, KEY(mangled), KEY(name));
GANTRY_MEMBERS(SourceLocation, KEY(file), KEY(line), KEY(text));
GANTRY_MEMBERS(Frame, KEY(symbol), KEY(location), KEY(caller));
GANTRY_MEMBERS(Instruction, KEY(offset), KEY(sass), KEY(frame), KEY(ptx_line), KEY(counts));
GANTRY_MEMBERS(SampledFunction, KEY(symbol), KEY(kernel), KEY(ptx), KEY(instructions));
GANTRY_MEMBERS(Samples, KEY(device), KEY(period_log2), KEY(total), KEY(dropped), KEY(notes), KEY(reasons), KEY(symbols),
               KEY(locations), KEY(frames), KEY(ptx));

#undef KEY
#undef GANTRY_MEMBERS

template <class T, template <class...> class Template>
constexpr bool is_a = false;
template <class... Arguments, template <class...> class Template>
constexpr bool is_a<Template<Arguments...>, Template> = true;

template <class T>
Json to_json(const T& value) {
  if constexpr (is_a<T, std::optional>) {
    return value ? to_json(*value) : Json();
  } else if constexpr (is_a<T, std::vector>) {
    Json items = Json::array();
    for (const auto& item : value) items.push_back(to_json(item));
    return items;
  } else if constexpr (std::is_same_v<T, Dim3>) {
    return {value.x, value.y, value.z};
  } else if constexpr (std::is_same_v<T, nanoseconds>) {
    return value.count();
  } else if constexpr (std::is_same_v<T, Name>) {
    return value.view();
  } else if constexpr (std::is_enum_v<T>) {
    return name(value);
  } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
    return value;
  } else {
    Json object;
    Members<T>::visit(value, [&](const char* key, const auto& member) { object.emplace(key, to_json(member)); });
    // Where the structs have no room for an optional.
    if constexpr (std::is_same_v<T, TraceEvent>) {
      if (value.id == 0) object["id"] = nullptr;
    } else if constexpr (std::is_same_v<T, Track>) {
      if (value.device.empty()) object["device"] = nullptr;
    }
    return object;
  }
}

[[noreturn]] void refuse(std::string_view reason) {
  detail::fail(ErrorCode::invalid_argument, "this is not a profile that Gantry wrote: ", printable(reason));
}

class Reader {
 public:
  template <class T>
  void read(const Json& json, T& value) {
    if constexpr (is_a<T, std::optional>) {
      if (!json.is_null()) read(json, value.emplace());
    } else if constexpr (is_a<T, std::vector>) {
      for (const Json& item : json.get_ref<const Json::array_t&>()) read(item, value.emplace_back());
    } else if constexpr (std::is_same_v<T, Dim3>) {
      value = {whole<std::uint32_t>(json.at(0)), whole<std::uint32_t>(json.at(1)), whole<std::uint32_t>(json.at(2))};
    } else if constexpr (std::is_same_v<T, nanoseconds>) {
      value = nanoseconds(whole<std::int64_t>(json));
    } else if constexpr (std::is_same_v<T, Name>) {
      value = intern(json.get_ref<const std::string&>());
    } else if constexpr (std::is_enum_v<T>) {
      value = enumerator<T>(json.get_ref<const std::string&>());
    } else if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, double> || std::is_same_v<T, std::string>) {
      json.get_to(value);
    } else if constexpr (std::is_integral_v<T>) {
      value = whole<T>(json);
    } else {
      Members<T>::visit(value, [&](std::string_view key, auto& member) {
        const Json& found = json.at(std::string(key));
        if (!found.is_null() || (key != "id" && key != "device")) read(found, member);
      });
    }
  }

 private:
  template <class T>
  static T whole(const Json& json) {
    if (!json.is_number_unsigned() ||
        json.get<std::uint64_t>() > static_cast<std::uint64_t>(std::numeric_limits<T>::max()))
      refuse(text::join(dumped(json).substr(0, 40), " is not a whole number within its range"));
    return json.get<T>();
  }

  template <class T>
  static T enumerator(const std::string& text) {
    for (std::uint8_t i = 0; name(static_cast<T>(i)) != "unknown"; ++i) {
      if (name(static_cast<T>(i)) == text) return static_cast<T>(i);
    }
    refuse(text::join(dumped(text), " is no kind or group"));
  }

  const Name& intern(const std::string& text) {
    const auto found = names_.find(text);
    return found != names_.end() ? found->second : names_.emplace(text, Name(text)).first->second;
  }

  std::map<std::string, Name> names_;
};

template <class Result, class Item>
void write(std::ostream& out, const char* type, const Result& result, const Json& summary, const char* array,
           const std::vector<Item>& items) {
  Json head{{"type", type}, {"version", format_version}};
  head.update(to_json(result));
  if (!summary.is_null()) head["summary"] = summary;
  JsonWriter writer(out, head, array);
  for (const Item& item : items) writer.add(to_json(item));
  writer.finish();
}

/// A callback for the parser, which would search a whole array after each object that it adds. So the objects are kept
/// here until their array ends. Events are read at once, since parsed JSON needs ten times the room.
class Gatherer {
 public:
  Gatherer(Reader& reader, std::vector<TraceEvent>& events) : reader_(reader), events_(events) {}

  bool operator()(int depth, Json::parse_event_t event, Json& parsed) {
    using enum Json::parse_event_t;
    if (depth > deepest_nesting) refuse("it is nested too deeply");
    const auto level = static_cast<std::size_t>(depth);
    if (depth == 1 && event == key) member_ = parsed.get<std::string>();
    if (event == array_start || event == object_start) is_array_[level] = event == array_start;
    if (event == array_end) {
      for (Json& item : std::exchange(items_[level], {})) parsed.push_back(std::move(item));
    }
    if (event != object_end || level == 0 || !is_array_[level - 1]) return true;
    if (member_ == "events" && depth == 2) {
      reader_.read(parsed, events_.emplace_back());
    } else if (member_ != "summary") {
      items_[level - 1].push_back(std::move(parsed));
    }
    return false;
  }

 private:
  Reader& reader_;
  std::vector<TraceEvent>& events_;
  std::string member_;
  std::array<bool, deepest_nesting + 1> is_array_{};
  std::array<std::vector<Json>, deepest_nesting + 1> items_;
};

Profile parse(std::istream& in) {
  Reader reader;
  Trace trace;
  const Json json = Json::parse(in, Gatherer(reader, trace.events));
  if (json.at("version") != format_version)
    refuse(text::join("its version is ", dumped(json.at("version")), ", and this library reads ", format_version));
  const auto finish = [&](auto result) -> Profile {
    reader.read(json, result);
    validate(result);
    return result;
  };
  if (json.at("type") == "trace") {
    if (json.at("events") != Json::array()) refuse("its events are not a list of objects");
    return finish(std::move(trace));
  }
  if (json.at("type") == "metrics") {
    Metrics metrics;
    reader.read(json.at("launches"), metrics.launches);
    return finish(std::move(metrics));
  }
  if (json.at("type") != "samples") refuse("its type is not trace, metrics or samples");
  Samples samples;
  reader.read(json.at("functions"), samples.functions);
  return finish(std::move(samples));
}

}  // namespace

void write_json(std::ostream& out, const Trace& trace) {
  write(out, "trace", trace, to_json(summarize(trace)), "events", trace.events);
}

void write_json(std::ostream& out, const Metrics& metrics) {
  write(out, "metrics", metrics, to_json(summarize(metrics)), "launches", metrics.launches);
}

void write_json(std::ostream& out, const Samples& samples) {
  validate(samples);
  write(out, "samples", samples, {}, "functions", samples.functions);
}

Profile read_json(std::istream& in) {
  try {
    return parse(in);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    refuse(what.substr(what.find("] ") + 2));
  } catch (const std::ios::failure& error) {
    refuse(error.what());
  }
}

}  // namespace gantry::profiler
