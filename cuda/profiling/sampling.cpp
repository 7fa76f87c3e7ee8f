#include "cuda/profiling/sampling.hpp"

#include <array>
#include <map>
#include <mutex>
#include <set>

#include "cuda/profiling/cupti.hpp"
#include "cuda/toolkit.hpp"
#include "cuda/vendor.hpp"

namespace gantry::cuda {
namespace {

using backend::SampleRecords;

constexpr std::size_t instructions_at_once = 1024;
constexpr std::string_view reason_prefix = "smsp__pcsamp_warps_issue_stalled_";
constexpr const char* preparing = "setting up PC sampling";

template <class Parameters>
Parameters for_context(std::size_t size, CUcontext context) {
  Parameters parameters{};
  parameters.size = size;
  parameters.ctx = context;
  return parameters;
}
#define FOR_CONTEXT(Type, context) for_context<Type>(Type##Size, context)

/// Room for CUPTI to put some instructions' samples in.
struct Batch {
  explicit Batch(std::size_t reason_count) : counts(instructions_at_once * reason_count) {
    data.size = sizeof data;
    data.collectNumPcs = instructions.size();
    data.pPcData = instructions.data();
    for (std::size_t i = 0; i < instructions.size(); ++i) {
      instructions[i].size = sizeof(CUpti_PCSamplingPCData);
      instructions[i].stallReason = &counts[i * reason_count];
    }
  }

  std::vector<CUpti_PCSamplingStallReason> counts;
  std::vector<CUpti_PCSamplingPCData> instructions{instructions_at_once};
  CUpti_PCSamplingData data{};
};

class Sampling final : public backend::Collection<SampleRecords> {
 public:
  Sampling(CUcontext context, unsigned period_log2) : context_(context) {
    auto enable = FOR_CONTEXT(CUpti_PCSamplingEnableParams, context);
    cupti().check(cupti().enable_sampling(&enable), preparing);
    enabled_.reset(context);
    configure(period_log2);
    subscription_.listen([this](CUpti_CallbackDomain, CUpti_CallbackId id, const void* details) {
      const auto& resource = *static_cast<const CUpti_ResourceData*>(details);
      if (resource.context != context_) return;
      id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING
          ? before_unloading()
          : keep(*static_cast<const CUpti_ModuleResourceData*>(resource.resourceDescriptor));
    });
    try {
      subscription_.enable(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_PROFILED);
      subscription_.enable(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING);
      const std::lock_guard lock(mutex_);
      start();
    } catch (...) {
      subscription_.stop_listening();
      throw;
    }
  }

  ~Sampling() override { subscription_.stop_listening(); }

  backend::Status finish(SampleRecords& records) noexcept override {
    subscription_.stop_listening();
    if (!failure_.ok()) return std::move(failure_);
    return backend::guarded([&] {
      const Vendor::Scope scope(context_);
      stop();
      records = std::move(records_);
      records.modules = std::move(modules_);
      records.disassembler = find_disassembler();
    });
  }

 private:
  struct Disable {
    void operator()(CUcontext context) const noexcept {
      const Vendor::Scope scope(context);
      auto disable = FOR_CONTEXT(CUpti_PCSamplingDisableParams, context);
      cupti().disable_sampling(&disable);
    }
  };

  /// Returns how many CUPTI has. Beside each reason it has one for the cycles in which no warp issued, and two totals.
  std::size_t read_reasons() {
    std::size_t count = 0;
    auto counting = FOR_CONTEXT(CUpti_PCSamplingGetNumStallReasonsParams, context_);
    counting.numStallReasons = &count;
    cupti().check(cupti().reason_count(&counting), preparing);
    if (count == 0)
      backend::fail(ErrorCode::unavailable, preparing, " failed: CUPTI has no counters for this GPU and driver");
    std::vector<std::uint32_t> indices(count);
    std::vector<std::array<char, CUPTI_STALL_REASON_STRING_SIZE>> texts(count);
    std::vector<char*> names(count);
    for (std::size_t i = 0; i < count; ++i) names[i] = texts[i].data();
    auto listing = FOR_CONTEXT(CUpti_PCSamplingGetStallReasonsParams, context_);
    listing.numStallReasons = count;
    listing.stallReasonIndex = indices.data();
    listing.stallReasons = names.data();
    cupti().check(cupti().reasons(&listing), preparing);

    std::map<std::string_view, std::uint32_t> by_name;
    for (std::size_t i = 0; i < count; ++i) {
      const std::string_view name = names[i];
      if (name.starts_with(reason_prefix) && !name.ends_with("_not_issued"))
        by_name.emplace(name.substr(reason_prefix.size()), indices[i]);
    }
    for (const auto& [name, index] : by_name) {
      columns_.emplace(index, records_.reasons.size());
      records_.reasons.emplace_back(name);
    }
    return count;
  }

  void configure(unsigned period_log2) {
    const std::size_t reason_count = read_reasons();
    filled_ = std::make_unique<Batch>(reason_count);
    taken_ = std::make_unique<Batch>(reason_count);
    std::array<CUpti_PCSamplingConfigurationInfo, 3> settings{};
    settings[0].attributeType = CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD;
    settings[0].attributeData.samplingPeriodData.samplingPeriod = period_log2;
    settings[1].attributeType = CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER;
    settings[1].attributeData.samplingDataBufferData.samplingDataBuffer = &filled_->data;
    settings[2].attributeType = CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_ENABLE_START_STOP_CONTROL;
    settings[2].attributeData.enableStartStopControlData.enableStartStopControl = 1;
    auto all = FOR_CONTEXT(CUpti_PCSamplingConfigurationInfoParams, context_);
    all.numAttributes = settings.size();
    all.pPCSamplingConfigurationInfo = settings.data();
    cupti().check(cupti().configure_sampling(&all), preparing);
    for (const CUpti_PCSamplingConfigurationInfo& setting : settings) cupti().check(setting.attributeStatus, preparing);
  }

  void start() {
    auto start = FOR_CONTEXT(CUpti_PCSamplingStartParams, context_);
    cupti().check(cupti().start_sampling(&start), "starting PC sampling");
  }

  /// The names of functions are never freed, since CUPTI shares them with its other records.
  void add(const CUpti_PCSamplingPCData& instruction) {
    for (const CUpti_PCSamplingStallReason& reason : std::span(instruction.stallReason, instruction.stallReasonCount)) {
      const auto column = columns_.find(std::uint32_t{reason.pcSamplingStallReasonIndex});
      if (column == columns_.end() || reason.samples == 0) continue;
      std::vector<std::uint64_t>& counts =
          records_.counts[{instruction.cubinCrc, instruction.functionName != nullptr ? instruction.functionName : "",
                           instruction.pcOffset}];
      counts.resize(columns_.size());
      counts[column->second] += reason.samples;
    }
  }

  void stop() {
    auto stop = FOR_CONTEXT(CUpti_PCSamplingStopParams, context_);
    if (const CUptiResult result = cupti().stop_sampling(&stop); result != CUPTI_ERROR_OUT_OF_MEMORY)
      cupti().check(result, "stopping PC sampling");
    CUpti_PCSamplingData& data = taken_->data;
    do {
      data.totalSamples = data.droppedSamples = data.totalNumPcs = data.remainingNumPcs = data.hardwareBufferFull = 0;
      auto take = FOR_CONTEXT(CUpti_PCSamplingGetDataParams, context_);
      take.pcSamplingData = &data;
      const CUptiResult result = cupti().take_samples(&take);
      records_.overflowed = records_.overflowed || data.hardwareBufferFull != 0;
      if (data.hardwareBufferFull == 0) cupti().check(result, "reading the samples");
      records_.total += data.totalSamples;
      records_.dropped += data.droppedSamples;
      for (const CUpti_PCSamplingPCData& instruction : std::span(data.pPcData, data.totalNumPcs)) add(instruction);
    } while (data.totalNumPcs != 0);
  }

  /// CUPTI shows a module at each of its launches, even one that was loaded before it started.
  void keep(const CUpti_ModuleResourceData& module) {
    const std::lock_guard lock(modules_mutex_);
    if (module.pCubin == nullptr || !module_ids_.insert(module.moduleId).second) return;
    CUpti_GetCubinCrcParams asked{CUpti_GetCubinCrcParamsSize, module.cubinSize, module.pCubin, 0};
    if (cupti().checksum(&asked) == CUPTI_SUCCESS)
      modules_.try_emplace(asked.cubinCrc, module.pCubin, module.cubinSize);
  }

  /// Samples are addresses until they are read, and the next module may get the same ones.
  void before_unloading() {
    const std::lock_guard lock(mutex_);
    if (!failure_.ok()) return;
    failure_ = backend::guarded([&] {
      stop();
      start();
    });
  }

  CUcontext context_;
  /// CUPTI has the first until it is disabled.
  std::unique_ptr<Batch> filled_;
  std::unique_ptr<Batch> taken_;
  Subscription subscription_;
  std::unique_ptr<CUctx_st, Disable> enabled_;
  /// From CUPTI's index of each reason.
  std::map<std::uint32_t, std::size_t> columns_;

  std::mutex mutex_;
  SampleRecords records_;
  backend::Status failure_;

  std::mutex modules_mutex_;
  std::set<std::uint32_t> module_ids_;
  std::map<std::uint64_t, std::string> modules_;
};

}  // namespace

std::unique_ptr<backend::Collection<SampleRecords>> begin_sampling(CUcontext context, unsigned period_log2) {
  return std::make_unique<Sampling>(context, period_log2);
}

}  // namespace gantry::cuda
