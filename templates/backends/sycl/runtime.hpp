// Launches and memory through a `sycl::queue`, whose address is the stream. ../runtime.hpp says what each must do.
#pragma once

#if defined(SYCL_LANGUAGE_VERSION) && !defined(ATOMSMITH_DETAIL_RUNTIME)
#  define ATOMSMITH_DETAIL_RUNTIME sycl::runtime<this_file>

#  include <algorithm>
#  include <list>
#  include <set>
#  include <string>
#  include <sycl/sycl.hpp>
#  include <vector>

#  include "../runtime_records.hpp"

namespace atomsmith {
template <class Op, class T> class scatter_view;
}  // namespace atomsmith

/// Its copy constructor and its destructor do nothing on a device.
template <class Op, class T>
struct sycl::is_device_copyable<::atomsmith::scatter_view<Op, T>> : std::true_type {};

namespace atomsmith::detail::sycl {

template <class Body>
struct run_body {
  Body body;
  ::sycl::local_accessor<bits128> shared;

  void operator()(::sycl::nd_item<1> item) const {
    void* const memory = shared.get_multi_ptr<::sycl::access::decorated::no>().get();
    body(static_cast<unsigned>(item.get_group(0)), static_cast<unsigned>(item.get_group_range(0)), memory);
  }
};

struct queue_records : device_records {
  /// Scratch memory, which may be freed once its last use has ended.
  struct leftover {
    void* memory;
    ::sycl::event last_use;
  };

  ::sycl::context context;
  ::sycl::device device;
  ::std::vector<leftover> leftovers;

  explicit queue_records(const ::sycl::queue& queue) : context(queue.get_context()), device(queue.get_device()) {}
};

struct process_records {
  ::std::mutex guard;
  ::std::list<queue_records> devices;
  /// A status only points to its message.
  ::std::set<::std::string> messages;
};

/// They are never destroyed, since SYCL's runtime may end first.
ATOMSMITH_DETAIL_PROCESS_WIDE inline process_records& records_of_process() {
  static auto* const all = new process_records;
  return *all;
}

template <class File>
struct runtime : runtime_defaults {
  static constexpr bool compiles_at_launch = true;

  static const char* describe(void* stream, device& found) {
    return with_queue(stream, [&](::sycl::queue& queue) {
      namespace info = ::sycl::info::device;
      const auto chosen = queue.get_device();
      // Intel counts a GPU's vector engines, of which eight or more share their local memory.
      const unsigned units = chosen.get_info<info::max_compute_units>();
      found = {chosen.is_gpu() ? (units + 7) / 8 : units, chosen.get_info<info::local_mem_size>()};
    });
  }

  template <unsigned Threads, class Body>
  static const char* launch(void* stream, unsigned blocks, size_t bytes, Body body) {
    return with_queue(stream, [&](::sycl::queue& queue) {
      size_t threads = Threads;
      for (const size_t most = most_threads<run_body<Body>>(queue); threads > most;) threads /= 2;
      in_order(queue, [&](::sycl::handler& commands) {
        const ::sycl::local_accessor<bits128> shared((bytes + 15) / 16, commands);
        commands.parallel_for(::sycl::nd_range<1>(blocks * threads, threads), run_body<Body>{body, shared});
      });
    });
  }

  static bool allocates_cheaply(void*) { return true; }

  static const char* allocate_lasting(void* stream, size_t bytes, ::std::shared_ptr<void>& memory) {
    void* made = nullptr;
    if (const char* const error = allocate(stream, bytes, 0, made)) return error;
    memory.reset(made, [queue = *static_cast<::sycl::queue*>(stream)](void* own) mutable { release(&queue, own); });
    return nullptr;
  }

  static const char* allocate(void* stream, size_t bytes, bits64, void*& memory) {
    return with_records(stream, [&](::sycl::queue& queue, queue_records&) {
      memory = ::sycl::malloc_device(bytes, queue);
      return memory == nullptr ? no_memory : nullptr;
    });
  }

  /// A `host_task` may not use SYCL's own objects, so a later call or a wait frees the memory.
  static const char* release(void* stream, void* memory) {
    return with_records(stream, [&](::sycl::queue& queue, queue_records& records) {
      records.leftovers.push_back({memory, queue.ext_oneapi_submit_barrier()});
      return nullptr;
    });
  }

  static const char* copy(void* stream, void* to, const void* from, size_t bytes) {
    return with_queue(stream, [&](::sycl::queue& queue) {
      in_order(queue, [&](::sycl::handler& commands) { commands.memcpy(to, from, bytes); });
      queue.wait_and_throw();
    });
  }

  static const char* take_ticket(void* stream, ::std::shared_ptr<receipt>& given) {
    ::std::shared_ptr<queue_receipt> made;
    const char* const error = with_records(stream, [&](::sycl::queue& queue, queue_records& records) {
      made = ::std::make_shared<queue_receipt>(queue, records);
      return records.issue(made->alarm, made->word, zeroed_in(records));
    });
    given = made;
    return error;
  }

  static const char* find_locks(void* stream, unsigned*& words) {
    return with_records(
        stream, [&](::sycl::queue&, queue_records& records) { return records.find_locks(words, zeroed_in(records)); });
  }

 private:
  using holding = ::std::lock_guard<::std::mutex>;
  static constexpr const char* no_memory = "the device has no memory left";

  struct queue_receipt final : receipt {
    ::sycl::queue queue;
    queue_records& records;
    device_records::ticket_word* word = nullptr;

    queue_receipt(const ::sycl::queue& own, queue_records& kept) : queue(own), records(kept) {}

    ~queue_receipt() override {
      const holding held(records.guard);
      if (word != nullptr) records.take_back(word);
    }

    const char* wait(bits64& value) override {
      const char* const error = copy(&queue, &value, alarm.word, sizeof value);
      // This frees the leftovers.
      return error != nullptr ? error : with_records(&queue, [](::sycl::queue&, queue_records&) { return nullptr; });
    }
  };

  template <class Action>
  static const char* with_queue(void* stream, Action action) {
    if (stream == nullptr) return "under SYCL, on_gpu needs the address of a queue";
    try {
      action(*static_cast<::sycl::queue*>(stream));
      return nullptr;
    } catch (const ::sycl::exception& error) {
      const holding held(records_of_process().guard);
      return records_of_process().messages.insert(error.what()).first->c_str();
    }
  }

  /// Calls `use(queue, records)`, which gives null or an error's text.
  template <class Use>
  static const char* with_records(void* stream, Use use) {
    const char* own = nullptr;
    const char* const thrown = with_queue(stream, [&](::sycl::queue& queue) {
      queue_records& records = records_of(queue);
      const holding held(records.guard);
      free_leftovers(records);
      own = use(queue, records);
    });
    return thrown != nullptr ? thrown : own;
  }

  static queue_records& records_of(const ::sycl::queue& queue) {
    const holding held(records_of_process().guard);
    for (queue_records& known : records_of_process().devices) {
      if (known.context == queue.get_context() && known.device == queue.get_device()) return known;
    }
    return records_of_process().devices.emplace_back(queue);
  }

  static void free_leftovers(queue_records& records) {
    const auto is_freed = [&](const queue_records::leftover& each) {
      const auto state = each.last_use.get_info<::sycl::info::event::command_execution_status>();
      if (state != ::sycl::info::event_command_status::complete) return false;
      ::sycl::free(each.memory, records.context);
      return true;
    };
    records.leftovers.erase(::std::remove_if(records.leftovers.begin(), records.leftovers.end(), is_freed),
                            records.leftovers.end());
  }

  /// It clears the memory in a queue of its own, so that the first call does not wait for the caller's work.
  static auto zeroed_in(const queue_records& records) {
    return [&records](size_t bytes, void*& memory) -> const char* {
      memory = ::sycl::malloc_device(bytes, records.device, records.context);
      if (memory == nullptr) return no_memory;
      ::sycl::queue(records.context, records.device).memset(memory, 0, bytes).wait_and_throw();
      return nullptr;
    };
  }

  /// Puts the commands after all that the queue holds, and before all that it gets later.
  template <class Commands>
  static void in_order(::sycl::queue& queue, Commands commands) {
    if (!queue.is_in_order()) queue.ext_oneapi_submit_barrier();
    queue.submit(commands);
    if (!queue.is_in_order()) queue.ext_oneapi_submit_barrier();
  }

  template <class Kernel>
  static size_t most_threads(const ::sycl::queue& queue) {
    const auto name = ::sycl::get_kernel_id<Kernel>();
    const auto bundle =
        ::sycl::get_kernel_bundle<::sycl::bundle_state::executable>(queue.get_context(), {queue.get_device()}, {name});
    return bundle.get_kernel(name).template get_info<::sycl::info::kernel_device_specific::work_group_size>(
        queue.get_device());
  }
};

}  // namespace atomsmith::detail::sycl
#endif
