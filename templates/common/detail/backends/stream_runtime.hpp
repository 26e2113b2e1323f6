// The `runtime` of CUDA and of HIP, whose calls differ only by the prefix that ATOMSMITH_DETAIL_API(name) adds.
//
// `Vendor` has the rest. It is a template on `this_file`, which makes this class private to the file too:
//
//     processors, shared_bytes, has_pools    the attributes of a device that tell those
//     is_per_thread(stream)                  whether each host thread has its own stream of that name
//     pools_survive_reset
//     identify(memory, id&)                  a number that no other allocation has had, or `gone`
//     launch<Threads>(stream, blocks, bytes, body)
#pragma once

#include "runtime_records.hpp"

#ifdef ATOMSMITH_DETAIL_API

namespace atomsmith::detail {

inline constexpr bits64 gone = ~bits64{0};

struct stream_records : device_records {
  ATOMSMITH_DETAIL_API(MemPool_t) pool = nullptr;
  /// One of the allocations, and its identity. A reset of the device frees them all, and tells nobody.
  void* witness = nullptr;
  bits64 witness_id = gone;
  unsigned resets = 0;
};

inline constexpr int most_devices = 256;

/// They are never destroyed, since a status may outlive them.
ATOMSMITH_DETAIL_PROCESS_WIDE inline stream_records* records_of_process() {
  static auto* const all = new stream_records[most_devices];
  return all;
}

template <class Vendor>
class stream_runtime : public runtime_defaults {
  using result = ATOMSMITH_DETAIL_API(Error_t);
  using stream_type = ATOMSMITH_DETAIL_API(Stream_t);
  using holding = ::std::lock_guard<::std::mutex>;
  static constexpr result success = ATOMSMITH_DETAIL_API(Success);

 public:
  static const char* describe(void*, device& found) {
    int number = 0, processors = 0, shared_bytes = 0;
    result status = ATOMSMITH_DETAIL_API(GetDevice)(&number);
    if (status == success) status = ATOMSMITH_DETAIL_API(DeviceGetAttribute)(&processors, Vendor::processors, number);
    if (status == success) {
      status = ATOMSMITH_DETAIL_API(DeviceGetAttribute)(&shared_bytes, Vendor::shared_bytes, number);
    }
    found = {static_cast<unsigned>(processors), static_cast<size_t>(shared_bytes)};
    return text_of(status);
  }

  template <unsigned Threads, class Body>
  static const char* launch(void* stream, unsigned blocks, size_t bytes, Body body) {
    return text_of(Vendor::template launch<Threads>(as_stream(stream), blocks, bytes, body));
  }

  /// Without pools, freeing waits for the stream. A graph that allocates cannot be cloned.
  static bool allocates_cheaply(void* stream) {
    int number = 0;
    return ATOMSMITH_DETAIL_API(GetDevice)(&number) == success && has_pools(number) && !is_capturing(as_stream(stream));
  }

  /// Freeing plain memory waits for all streams, and needs none of them to exist any more.
  static const char* allocate_lasting(void*, size_t bytes, ::std::shared_ptr<void>& memory) {
    const ignoring_captures relaxed;
    void* made = nullptr;
    bits64 id = gone;
    result status = ATOMSMITH_DETAIL_API(Malloc)(&made, bytes);
    if (status == success) status = Vendor::identify(made, id);
    if (status != success) return text_of(status);
    memory.reset(made, [id](void* own) {
      const ignoring_captures still_relaxed;
      // After a reset of the device, the address may belong to someone else.
      bits64 found = gone;
      if (text_of(Vendor::identify(own, found)) == nullptr && found == id) text_of(ATOMSMITH_DETAIL_API(Free)(own));
    });
    return nullptr;
  }

  static const char* allocate(void* stream, size_t bytes, bits64 kept, void*& memory) {
    return with_records([&](stream_records& records, int number) {
      if (!has_pools(number)) {
        if (is_capturing(as_stream(stream))) {
          return "this device has no memory pools, so a call in a graph needs scratch memory";
        }
        return text_of(ATOMSMITH_DETAIL_API(Malloc)(&memory, bytes));
      }
      result status = records.pool == nullptr ? make_pool(number, kept, records.pool) : success;
      if (status == success) {
        status = ATOMSMITH_DETAIL_API(MallocFromPoolAsync)(&memory, bytes, records.pool, as_stream(stream));
      }
      return text_of(status);
    });
  }

  static const char* release(void* stream, void* memory) {
    const ignoring_captures relaxed;
    int number = 0;
    result status = ATOMSMITH_DETAIL_API(GetDevice)(&number);
    if (has_pools(number)) return text_of(ATOMSMITH_DETAIL_API(FreeAsync)(memory, as_stream(stream)));
    if (status == success) status = ATOMSMITH_DETAIL_API(StreamSynchronize)(as_stream(stream));
    const result freed = ATOMSMITH_DETAIL_API(Free)(memory);
    return text_of(status == success ? freed : status);
  }

  static const char* copy(void* stream, void* to, const void* from, size_t bytes) {
    const ignoring_captures relaxed;
    const result status =
        ATOMSMITH_DETAIL_API(MemcpyAsync)(to, from, bytes, ATOMSMITH_DETAIL_API(MemcpyDefault), as_stream(stream));
    return text_of(status == success ? ATOMSMITH_DETAIL_API(StreamSynchronize)(as_stream(stream)) : status);
  }

  static const char* take_ticket(void* stream, ::std::shared_ptr<receipt>& given) {
    const auto made = ::std::make_shared<stream_receipt>();
    given = made;
    return with_records([&](stream_records& records, int number) {
      made->stream = as_stream(stream);
      made->number = number;
      made->resets = records.resets;
      return records.issue(made->alarm, made->word, zeroed_in(records));
    });
  }

  static const char* find_locks(void*, unsigned*& words) {
    return with_records([&](stream_records& records, int) { return records.find_locks(words, zeroed_in(records)); });
  }

 private:
  /// By default, allocating or waiting fails while any thread captures a graph, and ruins that capture. Nothing here
  /// depends on another thread's streams.
  struct ignoring_captures {
    ATOMSMITH_DETAIL_API(StreamCaptureMode) mode = ATOMSMITH_DETAIL_API(StreamCaptureModeRelaxed);

    ignoring_captures() { static_cast<void>(ATOMSMITH_DETAIL_API(ThreadExchangeStreamCaptureMode)(&mode)); }
    ~ignoring_captures() { static_cast<void>(ATOMSMITH_DETAIL_API(ThreadExchangeStreamCaptureMode)(&mode)); }
  };

  struct stream_receipt final : receipt {
    stream_type stream = nullptr;
    int number = 0;
    unsigned resets = 0;
    device_records::ticket_word* word = nullptr;
    /// No other thread can name a per-thread stream, so it waits for this.
    ATOMSMITH_DETAIL_API(Event_t) end = nullptr;

    ~stream_receipt() override {
      if (word == nullptr) return;
      stream_records& records = records_of_process()[number];
      const holding held(records.guard);
      if (end != nullptr && notice_reset(records) != success) return;
      if (resets != records.resets) return;
      if (end != nullptr) static_cast<void>(ATOMSMITH_DETAIL_API(EventDestroy)(end));
      records.take_back(word);
    }

    const char* seal() override {
      if (!Vendor::is_per_thread(stream) || is_capturing(stream)) return nullptr;
      const result status = ATOMSMITH_DETAIL_API(EventCreateWithFlags)(&end, ATOMSMITH_DETAIL_API(EventDisableTiming));
      return text_of(status == success ? ATOMSMITH_DETAIL_API(EventRecord)(end, stream) : status);
    }

    const char* wait(bits64& value) override {
      int current = number;
      result status = ATOMSMITH_DETAIL_API(GetDevice)(&current);
      if (status == success && current != number) status = ATOMSMITH_DETAIL_API(SetDevice)(number);
      const char* const error = status == success ? wait_on_device(value) : text_of(status);
      if (current != number) static_cast<void>(ATOMSMITH_DETAIL_API(SetDevice)(current));
      return error;
    }

    const char* wait_on_device(bits64& value) const {
      const char* const error = with_records([&](const stream_records& records, int) -> const char* {
        return resets == records.resets ? nullptr : "the device has been reset since the call";
      });
      if (error != nullptr) return error;
      const ignoring_captures relaxed;
      constexpr auto to_host = ATOMSMITH_DETAIL_API(MemcpyDeviceToHost);
      result status = end != nullptr ? ATOMSMITH_DETAIL_API(StreamWaitEvent)(stream, end, 0) : success;
      if (status == success) {
        status = ATOMSMITH_DETAIL_API(MemcpyAsync)(&value, alarm.word, sizeof value, to_host, stream);
      }
      return text_of(status == success ? ATOMSMITH_DETAIL_API(StreamSynchronize)(stream) : status);
    }
  };

  static stream_type as_stream(void* stream) { return static_cast<stream_type>(stream); }

  static const char* text_of(result status) {
    if (status == success) return nullptr;
    // The caller hears of it from us, and should not meet it again after its own next launch.
    static_cast<void>(ATOMSMITH_DETAIL_API(GetLastError)());
    return ATOMSMITH_DETAIL_API(GetErrorString)(status);
  }

  static bool is_capturing(stream_type stream) {
    auto capture = ATOMSMITH_DETAIL_API(StreamCaptureStatusNone);
    static_cast<void>(ATOMSMITH_DETAIL_API(StreamIsCapturing)(stream, &capture));
    return capture != ATOMSMITH_DETAIL_API(StreamCaptureStatusNone);
  }

  /// Windows' TCC driver and fractional GPUs have none.
  static bool has_pools(int number) {
    int supported = 0;
    return text_of(ATOMSMITH_DETAIL_API(DeviceGetAttribute)(&supported, Vendor::has_pools, number)) == nullptr &&
           supported != 0;
  }

  /// Calls `use(records, number)` for the current device.
  template <class Use>
  static const char* with_records(Use use) {
    int number = 0;
    if (const char* const error = text_of(ATOMSMITH_DETAIL_API(GetDevice)(&number))) return error;
    if (number >= most_devices) return "only the first 256 devices can be used";
    const ignoring_captures relaxed;
    stream_records& records = records_of_process()[number];
    const holding held(records.guard);
    const char* const error = text_of(notice_reset(records));
    return error != nullptr ? error : use(records, number);
  }

  static result notice_reset(stream_records& records) {
    bits64 id = gone;
    const result status = records.witness != nullptr ? Vendor::identify(records.witness, id) : success;
    if (status != success || id == records.witness_id) return status;
    records.witness = records.locks = nullptr;
    records.witness_id = gone;
    records.free_words = nullptr;
    if (!Vendor::pools_survive_reset) records.pool = nullptr;
    ++records.resets;
    return success;
  }

  /// It clears the memory in a stream of its own, so that the first call does not wait for the caller's work.
  static auto zeroed_in(stream_records& records) {
    return [&records](size_t bytes, void*& memory) {
      stream_type own = nullptr;
      result status = ATOMSMITH_DETAIL_API(StreamCreateWithFlags)(&own, ATOMSMITH_DETAIL_API(StreamNonBlocking));
      if (status != success) return text_of(status);
      status = ATOMSMITH_DETAIL_API(Malloc)(&memory, bytes);
      if (status == success) status = ATOMSMITH_DETAIL_API(MemsetAsync)(memory, 0, bytes, own);
      if (status == success) status = ATOMSMITH_DETAIL_API(StreamSynchronize)(own);
      static_cast<void>(ATOMSMITH_DETAIL_API(StreamDestroy)(own));
      if (status == success && records.witness == nullptr) {
        status = Vendor::identify(memory, records.witness_id);
        if (status == success) records.witness = memory;
      }
      return text_of(status);
    };
  }

  /// The default pool returns its memory at every synchronisation, and mapping it again takes longer than most calls.
  static result make_pool(int number, bits64 kept, ATOMSMITH_DETAIL_API(MemPool_t) & pool) {
    ATOMSMITH_DETAIL_API(MemPoolProps) properties{};
    properties.allocType = ATOMSMITH_DETAIL_API(MemAllocationTypePinned);
    properties.location.type = ATOMSMITH_DETAIL_API(MemLocationTypeDevice);
    properties.location.id = number;
    const result status = ATOMSMITH_DETAIL_API(MemPoolCreate)(&pool, &properties);
    if (status != success) return status;
    return ATOMSMITH_DETAIL_API(MemPoolSetAttribute)(pool, ATOMSMITH_DETAIL_API(MemPoolAttrReleaseThreshold), &kept);
  }
};

template <unsigned Threads, class Body>
static __global__ void __launch_bounds__(Threads) run_body(const Body body) {
  extern __shared__ bits128 atomsmith_dynamic_shared[];
  body(static_cast<unsigned>(blockIdx.x), static_cast<unsigned>(gridDim.x), atomsmith_dynamic_shared);
}

}  // namespace atomsmith::detail

#endif
