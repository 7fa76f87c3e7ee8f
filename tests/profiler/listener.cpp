// A tool as NVTX sees one. It prints what it hears.

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <cstdio>

#include <gantry/export.hpp>

namespace {

int push(const char* name) { return std::printf("<%s>", name); }
int pop() { return std::printf("</>"); }
void mark(const char* name) { std::printf("[%s]", name); }

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" GANTRY_API int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t tables) {
  NvtxFunctionTable functions = nullptr;
  unsigned count = 0;
  static_cast<const NvtxExportTableCallbacks*>(tables(NVTX_ETID_CALLBACKS))
      ->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &functions, &count);
  *functions[NVTX_CBID_CORE_RangePushA] = reinterpret_cast<NvtxFunctionPointer>(&push);
  *functions[NVTX_CBID_CORE_RangePop] = reinterpret_cast<NvtxFunctionPointer>(&pop);
  *functions[NVTX_CBID_CORE_MarkA] = reinterpret_cast<NvtxFunctionPointer>(&mark);
  return 1;
}
