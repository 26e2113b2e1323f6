// Streams, events, and graphs that are captured from one stream.
#include <map>
#include <utility>
#include <vector>

#include "hip/runtime.hpp"

using namespace emulator;

struct ihipStream_t {};
struct ihipEvent_t {};

struct ihipGraph {
  std::vector<std::function<void()>> work;
};

struct hipGraphExec : ihipGraph {};

namespace {

struct Capture {
  hipStreamCaptureMode mode;
  ihipGraph graph;
  bool is_spoiled = false;
};

std::map<hipStream_t, Capture>& captures() {
  static auto* const all = new std::map<hipStream_t, Capture>;
  return *all;
}

thread_local hipStreamCaptureMode mode_of_thread = hipStreamCaptureModeGlobal;

hipError_t spoil(Capture& capture) {
  capture.is_spoiled = true;
  return hipErrorStreamCaptureUnsupported;
}

/// What a graph owns is freed with it, which needs the runtime's mutex.
template <class Object>
hipError_t destroy(Object* object) {
  return call([&] {
    delete object;
    return object != nullptr ? hipSuccess : hipErrorInvalidValue;
  });
}

}  // namespace

bool emulator::is_capturing(hipStream_t stream) { return captures().contains(stream); }

hipError_t emulator::submit(hipStream_t stream, std::function<void()> work) {
  if (is_capturing(stream)) {
    captures()[stream].graph.work.push_back(std::move(work));
  } else if (device_status() == hipSuccess) {
    work();
  }
  return device_status();
}

hipError_t emulator::check_against_captures() {
  for (auto& [stream, capture] : captures()) {
    if (mode_of_thread == hipStreamCaptureModeGlobal && capture.mode == hipStreamCaptureModeGlobal)
      return spoil(capture);
  }
  return hipSuccess;
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned) {
  *stream = new ihipStream_t;
  return hipSuccess;
}

hipError_t hipStreamCreate(hipStream_t* stream) { return hipStreamCreateWithFlags(stream, 0); }

hipError_t hipStreamDestroy(hipStream_t stream) { return destroy(stream); }

hipError_t hipStreamSynchronize(hipStream_t stream) {
  return call([&] {
    const hipError_t status = is_capturing(stream) ? spoil(captures()[stream]) : check_against_captures();
    return status == hipSuccess ? device_status() : status;
  });
}

hipError_t hipStreamQuery(hipStream_t stream) { return hipStreamSynchronize(stream); }

hipError_t hipDeviceSynchronize() { return hipStreamSynchronize(nullptr); }

// All earlier work has ended, so an event has nothing to record or wait for.

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned) {
  *event = new ihipEvent_t;
  return hipSuccess;
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t) {
  return remember(event != nullptr ? hipSuccess : hipErrorInvalidHandle);
}

hipError_t hipStreamWaitEvent(hipStream_t, hipEvent_t event, unsigned) {
  return remember(event != nullptr ? hipSuccess : hipErrorInvalidHandle);
}

hipError_t hipEventDestroy(hipEvent_t event) { return destroy(event); }

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
  std::swap(*mode, mode_of_thread);
  return hipSuccess;
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
  return call([&] {
    if (stream == nullptr) return hipErrorStreamCaptureUnsupported;
    return captures().emplace(stream, Capture{mode, {}}).second ? hipSuccess : hipErrorIllegalState;
  });
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus* status) {
  return call([&] {
    *status = is_capturing(stream) ? hipStreamCaptureStatusActive : hipStreamCaptureStatusNone;
    return hipSuccess;
  });
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph) {
  return call([&] {
    const auto capture = captures().extract(stream);
    if (!capture) return hipErrorIllegalState;
    *graph = capture.mapped().is_spoiled ? nullptr : new ihipGraph(capture.mapped().graph);
    return *graph != nullptr ? hipSuccess : hipErrorStreamCaptureInvalidated;
  });
}

hipError_t hipGraphInstantiate(hipGraphExec_t* runnable, hipGraph_t graph, hipGraphNode_t*, char*,
                               std::size_t) {
  if (graph == nullptr) return remember(hipErrorInvalidValue);
  *runnable = new hipGraphExec{*graph};
  return hipSuccess;
}

hipError_t hipGraphLaunch(hipGraphExec_t runnable, hipStream_t stream) {
  return call([&] {
    return submit(stream, [steps = runnable->work] {
      for (const auto& step : steps) step();
    });
  });
}

hipError_t hipGraphDestroy(hipGraph_t graph) { return destroy(graph); }

hipError_t hipGraphExecDestroy(hipGraphExec_t runnable) { return destroy(runnable); }
