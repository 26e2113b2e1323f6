// How a rank talks to the others. An `Engine`, such as MPI, moves the bytes, and has these members:
//
//     rank, ranks
//     reaches_gpu                                   whether it takes a GPU's memory; otherwise that goes by the host's
//     all_to_all(from, sent, to, received, on_gpu)  sends `sent[r]` bytes to each rank r, and takes `received[r]`
//     all_gather(all, bytes, on_gpu)                `all` has `bytes[r]` for each rank r, which that rank has filled
//
// The ranks' stretches lie one after another, and have under 2 GB together. Both calls return null, or else the text of
// an error.
//
// No rank may leave a collective out, or the others would hang. So a rank that fails goes on until the next `agree`,
// where all stop together. Whatever a collective needs is allocated before the `agree` that precedes it.
#pragma once

#include <new>

#include "steps.hpp"

namespace atomsmith::detail::scatter {

/// A number for each rank.
using by_rank = ::std::vector<size_t>;

ATOMSMITH_DETAIL_HOST_FN size_t sum_of(const by_rank& numbers, size_t first_ranks) {
  size_t sum = 0;
  for (size_t rank = 0; rank < first_ranks; ++rank) sum += numbers[rank];
  return sum;
}

template <class Engine, class Where, class File>
class peers : public steps<Where, File> {
 public:
  peers(Engine own, Where where)
      : steps<Where, File>(where),
        engine(own),
        rank(static_cast<size_t>(own.rank)),
        ranks(static_cast<size_t>(own.ranks)) {}

  Engine engine;
  size_t rank, ranks;

  /// The same on all ranks. Once it is true, the collectives do nothing.
  bool has_stopped() const { return has_stopped_; }

  /// For a cause that every rank finds by itself.
  void stop(scatter_error error, const char* message) {
    this->fail(error, message);
    has_stopped_ = true;
  }

  /// Stops all ranks if any has failed. Otherwise it gives every rank's `report`.
  template <class Report>
  ::std::vector<Report> compare(const Report& report) {
    struct message {
      bits64 error;
      Report report;
    };
    if (has_stopped_) return {};
    if (this->is_well() && this->read(this->alarm.word) == this->alarm.number) saw_bad_index_ = true;
    const scatter_error own = this->is_well() && saw_bad_index_ ? scatter_error::bad_index : this->status.error();
    ::std::vector<message> all(ranks, {static_cast<bits64>(own), report});
    check(engine.all_gather(all.data(), by_rank(ranks, sizeof(message)).data(), false));

    ::std::vector<Report> reports;
    for (const message& each : all) {
      const auto error = static_cast<scatter_error>(each.error);
      if (error == scatter_error::bad_index) saw_bad_index_ = true;
      else if (error != scatter_error::none) stop(error, message_of_other(error));
      reports.push_back(each.report);
    }
    return has_stopped_ ? ::std::vector<Report>{} : reports;
  }

  /// The same, for the largest of the ranks' numbers. It is zero once they have stopped.
  bits64 agree(bits64 number = 0) {
    bits64 largest = 0;
    for (const bits64 each : compare(number)) largest = most(largest, each);
    return largest;
  }

  /// A bad index stops nothing, and so becomes the status only at the end.
  void conclude() {
    // A GPU can fail at any step. On a CPU, nothing that can fail follows the last `agree`.
    if (peers::is_gpu) agree();
    if (saw_bad_index_) this->fail_for_index();
  }

  /// Makes room for collectives that send or receive up to so many bytes of the executor's memory.
  void reserve(size_t bytes) {
    if (!goes_by_host() || bytes <= reserved_) return;
    on_host_.reset(new (::std::nothrow) bits8[2 * bytes]);
    reserved_ = bytes;
    if (on_host_ == nullptr) this->fail(scatter_error::no_memory, "the host is out of memory");
  }

  /// Sends `sent[r]` to each rank r, and gives what they have sent here.
  template <class Item>
  ::std::vector<Item> tell(const ::std::vector<Item>& sent) {
    ::std::vector<Item> received(ranks);
    const by_rank bytes(ranks, sizeof(Item));
    if (!has_stopped_) check(engine.all_to_all(sent.data(), bytes.data(), received.data(), bytes.data(), false));
    return received;
  }

  /// An engine's `all_to_all`, on the executor's memory.
  void exchange(const void* from, const by_rank& sent, void* to, const by_rank& received) {
    if (has_stopped_) return;
    if (!goes_by_host()) return check(engine.all_to_all(from, sent.data(), to, received.data(), peers::is_gpu));
    bits8* const arriving = on_host_.get() + reserved_;
    this->copy(on_host_.get(), from, sum_of(sent, ranks));
    check(engine.all_to_all(on_host_.get(), sent.data(), arriving, received.data(), false));
    this->copy(to, arriving, sum_of(received, ranks));
  }

  /// An engine's `all_gather`, on the executor's memory.
  void share(bits8* all, const by_rank& bytes) {
    if (has_stopped_) return;
    if (!goes_by_host()) return check(engine.all_gather(all, bytes.data(), peers::is_gpu));
    const size_t own = sum_of(bytes, rank);
    this->copy(on_host_.get() + own, all + own, bytes[rank]);
    check(engine.all_gather(on_host_.get(), bytes.data(), false));
    this->copy(all, on_host_.get(), sum_of(bytes, ranks));
  }

 private:
  bool goes_by_host() const { return peers::is_gpu && !engine.reaches_gpu; }

  void check(const char* error) {
    if (error != nullptr) stop(scatter_error::launch_failed, error);
  }

  static const char* message_of_other(scatter_error error) {
    if (error == scatter_error::bad_argument) return "another rank was given a bad argument";
    return error == scatter_error::no_memory ? "another rank is out of memory" : "another rank has failed";
  }

  bool has_stopped_ = false, saw_bad_index_ = false;
  ::std::unique_ptr<bits8[]> on_host_;
  size_t reserved_ = 0;
};

}  // namespace atomsmith::detail::scatter
