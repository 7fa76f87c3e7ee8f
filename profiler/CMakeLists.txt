# It is part of the library, so that any program can be profiled as it is.
find_package(nlohmann_json CONFIG QUIET)
gantry_require(nlohmann_json_FOUND "Gantry needs nlohmann_json" nlohmann-json3-dev)

add_library(gantry_profiler OBJECT
  analysis/cubin.cpp analysis/disassembly.cpp analysis/line_table.cpp analysis/metrics.cpp analysis/sample_rows.cpp
  analysis/samples.cpp analysis/trace.cpp collection/annotations.cpp collection/device_session.cpp collection/draining.cpp
  collection/event_log.cpp collection/hub.cpp collection/program.cpp collection/trace_session.cpp
  collection/work_timer.cpp output/json.cpp output/listings.cpp output/metrics_report.cpp output/perfetto.cpp
  output/sample_report.cpp output/terminal.cpp output/trace_report.cpp output/units.cpp validation.cpp)
target_link_libraries(gantry_profiler PUBLIC gantry_core PRIVATE nlohmann_json::nlohmann_json)
target_sources(gantry PRIVATE $<TARGET_OBJECTS:gantry_profiler>)
