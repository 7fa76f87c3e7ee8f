#include "cuda/profiling/metric_set.hpp"

namespace gantry::cuda {
namespace {

constexpr const char* preparing = "preparing the metrics";

std::string text_of(const char* text) { return text != nullptr ? text : ""; }

}  // namespace

MetricSet::Profiler::Profiler() {
  auto start = GANTRY_CUPTI_PARAMETERS(CUpti_Profiler_Initialize_Params);
  cupti().check(cupti().start_profiler(&start), "starting CUPTI's profiler");
}

MetricSet::Profiler::~Profiler() {
  auto end = GANTRY_CUPTI_PARAMETERS(CUpti_Profiler_DeInitialize_Params);
  cupti().end_profiler(&end);
}

void MetricSet::EndHost::operator()(CUpti_Profiler_Host_Object* host) const noexcept {
  auto end = GANTRY_CUPTI_PARAMETERS(CUpti_Profiler_Host_Deinitialize_Params);
  end.pHostObject = host;
  cupti().end_host(&end);
}

MetricSet::MetricSet(CUcontext context, CUdevice device, std::span<const std::string> names)
    : names_(names.begin(), names.end()) {
  const Cupti& api = cupti();
  auto chip = GANTRY_CUPTI_PARAMETERS(CUpti_Device_GetChipName_Params);
  chip.deviceIndex = static_cast<std::size_t>(device);
  api.check(api.chip_name(&chip), preparing);

  auto counters = GANTRY_CUPTI_PARAMETERS(CUpti_Profiler_GetCounterAvailability_Params);
  counters.ctx = context;
  api.check(api.available_counters(&counters), "listing the GPU's counters");
  available_.resize(counters.counterAvailabilityImageSize);
  counters.pCounterAvailabilityImage = available_.data();
  api.check(api.available_counters(&counters), "listing the GPU's counters");

  auto host = GANTRY_CUPTI_PARAMETERS(CUpti_Profiler_Host_Initialize_Params);
  host.profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER;
  host.pChipName = chip.pChipName;
  host.pCounterAvailabilityImage = available_.data();
  api.check(api.start_host(&host), preparing);
  host_.reset(host.pHostObject);
  for (const std::string& name : names_) add(name, chip.pChipName);

  auto size = GANTRY_CUPTI_PARAMETERS(CUpti_Profiler_Host_GetConfigImageSize_Params);
  size.pHostObject = host_.get();
  api.check(api.configuration_size(&size), preparing);
  configuration_.resize(size.configImageSize);
  auto image = GANTRY_CUPTI_PARAMETERS(CUpti_Profiler_Host_GetConfigImage_Params);
  auto passes = GANTRY_CUPTI_PARAMETERS(CUpti_Profiler_Host_GetNumOfPasses_Params);
  image.pHostObject = host_.get();
  image.configImageSize = passes.configImageSize = configuration_.size();
  image.pConfigImage = passes.pConfigImage = configuration_.data();
  api.check(api.configuration(&image), preparing);
  api.check(api.pass_count(&passes), preparing);
  passes_ = static_cast<std::uint32_t>(passes.numOfPasses);
}

void MetricSet::add(const std::string& name, const char* chip) {
  const char* text = name.c_str();
  auto properties = GANTRY_CUPTI_PARAMETERS(CUpti_Profiler_Host_GetMetricProperties_Params);
  properties.pHostObject = host_.get();
  properties.pMetricName = text;
  if (name.empty() || name.find('\0') != std::string::npos || cupti().metric_properties(&properties) != CUPTI_SUCCESS) {
    backend::fail(ErrorCode::invalid_argument, "'", name, "' is an unknown metric on ", chip,
                  "; use a name such as dram__bytes_read.sum, of those that 'ncu --query-metrics' lists");
  }
  descriptions_.push_back({text_of(properties.pDescription), text_of(properties.pDimUnit)});

  auto added = GANTRY_CUPTI_PARAMETERS(CUpti_Profiler_Host_ConfigAddMetrics_Params);
  added.pHostObject = host_.get();
  added.ppMetricNames = &text;
  added.numMetrics = 1;
  const CUptiResult result = cupti().add_metrics(&added);
  if (result == CUPTI_ERROR_INVALID_PARAMETER) {
    const char* example = properties.metricType == CUPTI_METRIC_TYPE_COUNTER ? ".sum"
                          : properties.metricType == CUPTI_METRIC_TYPE_RATIO ? ".pct"
                                                                             : ".avg.pct_of_peak_sustained_elapsed";
    backend::fail(ErrorCode::invalid_argument, "the metric '", name, "' is incomplete; use one such as ",
                  name.substr(0, name.find('.')), example);
  }
  cupti().check(result, text::join("preparing the metric '", name, '\''));
}

std::vector<const char*> MetricSet::names() const {
  std::vector<const char*> texts;
  texts.reserve(names_.size());
  for (const std::string& name : names_) texts.push_back(name.c_str());
  return texts;
}

std::vector<double> MetricSet::evaluate(std::span<const std::uint8_t> counter_data, std::size_t range) const {
  std::vector<const char*> texts = names();
  std::vector<double> values(texts.size());
  auto asked = GANTRY_CUPTI_PARAMETERS(CUpti_Profiler_Host_EvaluateToGpuValues_Params);
  asked.pHostObject = host_.get();
  asked.pCounterDataImage = counter_data.data();
  asked.counterDataImageSize = counter_data.size();
  asked.rangeIndex = range;
  asked.ppMetricNames = texts.data();
  asked.numMetrics = texts.size();
  asked.pMetricValues = values.data();
  cupti().check(cupti().evaluate(&asked), "evaluating the metrics");
  return values;
}

}  // namespace gantry::cuda
