// The threads that a CPU keeps between calls. Starting one takes longer than reducing 50,000 terms.
#pragma once

#include <atomic>
#include <cfenv>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

#ifndef _WIN32
#  include <pthread.h>
#endif

#include "../backends/runtime_records.hpp"

namespace atomsmith::detail::scatter {

/// Each source `File` has its own, so that no thread runs the code of a library that has been unloaded.
template <class File>
class thread_pool {
 public:
  /// Unless it is null, this thread's calls use it in place of the pool. Like `GOMP_parallel`, it calls `work(data)` in
  /// each of its own threads and returns when all have.
  static inline thread_local void (*lender)(void (*work)(void*), void* data, unsigned threads,
                                            unsigned flags) = nullptr;

  /// Calls `work(part)` for each part. The caller takes parts too, so all is done even if no other thread comes.
  template <class Work>
  static void run(size_t parts, const Work& work) noexcept {
    job shared{parts, &work, [](const void* own, size_t part) { (*static_cast<const Work*>(own))(part); }};
    ::std::fegetenv(&shared.rounding);
    if (lender != nullptr) return lender(&job::join, &shared, 0, 0);
    static_cast<void>(keeper_);
    for (::std::atomic<worker*>* link = &first_; shared.helpers + 1 < parts;) {
      worker* const next = worker_at(*link);
      if (next == nullptr) break;
      if (next->offer(shared)) ++shared.helpers;
      link = &next->next;
    }
    shared.take_parts();
    for (worker* each = first_; each != nullptr; each = each->next) {
      if (each->withdraw(shared)) --shared.helpers;
    }
    while (shared.finished_helpers != shared.helpers) ::std::this_thread::yield();
#ifdef _WIN32
    // A library that is being unloaded holds a lock that a thread needs in order to end.
    for (worker* each = first_; each != nullptr; each = each->next) each->stop(state::absent);
#endif
  }

 private:
  struct job {
    size_t parts;
    const void* work;
    void (*call)(const void*, size_t);
    /// The caller's treatment of subnormals, among other things.
    ::std::fenv_t rounding{};
    size_t helpers = 0;
    ::std::atomic<size_t> next_part{0}, finished_helpers{0};

    void take_parts() {
      for (size_t part; (part = next_part++) < parts;) call(work, part);
    }

    /// Takes parts in the caller's floating-point mode.
    static void join(void* shared) {
      ::std::fenv_t own{};
      ::std::fegetenv(&own);
      ::std::fesetenv(&static_cast<job*>(shared)->rounding);
      static_cast<job*>(shared)->take_parts();
      ::std::fesetenv(&own);
    }
  };

  enum class state { absent, idle, busy, closed };

  struct alignas(128) worker {
    ::std::atomic<worker*> next{nullptr};
    ::std::atomic<job*> offered{nullptr};
    ::std::atomic<state> now{state::absent};
    ::std::mutex guard;
    ::std::condition_variable wakes;
    ::std::thread thread;

    bool offer(job& shared) {
      const ::std::lock_guard<::std::mutex> held(guard);
      if (now == state::absent && start()) now = state::idle;
      if (now != state::idle) return false;
      now = state::busy;
      offered = &shared;
      wakes.notify_one();
      return true;
    }

    /// True if the thread had not taken the job yet.
    bool withdraw(job& shared) {
      job* expected = &shared;
      if (offered != expected || !offered.compare_exchange_strong(expected, nullptr)) return false;
      become_idle();
      return true;
    }

    void stop(state afterwards) {
      ::std::unique_lock<::std::mutex> held(guard);
      if (now == state::busy || now == state::closed) return;
      now = state::closed;
      wakes.notify_one();
      held.unlock();
      if (thread.joinable()) thread.join();
      now = afterwards;
    }

   private:
    void become_idle() { now = state::idle; }

    bool start() {
      if (thread.joinable()) thread.join();
#ifdef __cpp_exceptions
      try {
        thread = ::std::thread([this] { serve(); });
      } catch (const ::std::exception&) {
        return false;  // The system has no thread to spare.
      }
#else
      thread = ::std::thread([this] { serve(); });
#endif
      return true;
    }

    void serve() {
      while (waits_for_job()) {
        job* const shared = offered.exchange(nullptr);
        if (shared == nullptr) continue;
        job::join(shared);
        become_idle();
        ++shared->finished_helpers;
      }
    }

    /// It polls at first, since a call has several jobs. After a long sleep, the thread ends.
    bool waits_for_job() {
      using clock = ::std::chrono::steady_clock;
      const auto is_wanted = [this] { return offered != nullptr || now == state::closed; };
      for (const auto end = clock::now() + ::std::chrono::microseconds(200); !is_wanted() && clock::now() < end;) {
        ::std::this_thread::yield();
      }
      if (offered != nullptr) return true;
      ::std::unique_lock<::std::mutex> held(guard);
      if (!wakes.wait_for(held, ::std::chrono::seconds(2), is_wanted) && now == state::idle) now = state::absent;
      return now == state::idle || now == state::busy;
    }
  };

  /// Workers are never freed, so that a call during the program's exit finds them closed.
  static worker* worker_at(::std::atomic<worker*>& link) {
    worker* found = link;
    if (found != nullptr || is_closed_) return found;
    auto* const made = new (::std::nothrow) worker;
    if (link.compare_exchange_strong(found, made)) return made;
    delete made;
    return found;
  }

  struct keeper {
#ifndef _WIN32
    /// A child process has none of the threads, and their locks may be held.
    keeper() noexcept {
      pthread_atfork(nullptr, nullptr, [] { first_ = nullptr; });
    }
#endif

    ~keeper() {
      is_closed_ = true;
      for (worker* each = first_; each != nullptr; each = each->next) each->stop(state::closed);
    }
  };

  // Otherwise nvcc completes `worker` in the middle of its atomic pointer, of which it has one itself.
  static_assert(sizeof(worker) != 0);
  static inline ::std::atomic<worker*> first_{nullptr};
  static inline ::std::atomic<bool> is_closed_{false};
  static inline const keeper keeper_{};
};

}  // namespace atomsmith::detail::scatter
