// A combiner and a reserver in blocks where threads return early, and on CPU threads that share their
// storage.
#include <atomsmith/block_combiner.hpp>
#include <atomsmith/block_reserver.hpp>
#include <functional>
#include <numeric>

#include "scenario.hpp"

namespace suite {
namespace {

constexpr unsigned blocks = 3, threads = 160, keys = 1000;

/// Where a thread that leaves does so.
enum class Exit { at_once, after_the_constructor, after_updating };

/// Which threads leave: the last ones, the first ones, scattered ones, or all.
SUITE_HOST_DEVICE bool leaves(unsigned pattern, unsigned id) {
  const unsigned place = id % threads;
  return pattern == 0 ? place >= 76 : pattern == 1 ? place < 33 : pattern == 2 ? id % 3 != 1 : true;
}

SUITE_HOST_DEVICE unsigned key_of(unsigned id, unsigned step) { return (id / 2 * 7 + step * 331) % keys; }

void require_returns() {
  if (SUITE_GPU && !SUITE_CUDA_SYNTAX) skip("SYCL requires every work-item to reach a barrier");
}

template <class Combiner, class T>
SUITE_DEVICE Combiner made(typename Combiner::storage& table, T* cells, [[maybe_unused]] unsigned* locks,
                           std::size_t size) {
  if constexpr (std::is_class_v<T>)
    return Combiner(table, {cells, as::lock_table_ref(locks, 256)}, size);
  else
    return Combiner(table, cells, size);
}

template <class Combiner, class T>
void update_and_leave(T* out, unsigned* locks, Exit exit, unsigned pattern, std::size_t size, T term) {
  launch({blocks, threads}, out, locks, exit, pattern, size, term,
         [] SUITE_DEVICE(Thread self, T* cells, unsigned* words, Exit when, unsigned who, std::size_t bound,
                         T value) {
           const bool is_leaving = leaves(who, self.id);
           SUITE_SHARED(table, typename Combiner::storage);
           if (is_leaving && when == Exit::at_once) return;
           Combiner combiner = made<Combiner>(table, cells, words, bound);
           if (is_leaving && when == Exit::after_the_constructor) return;
           for (unsigned step = 0; step < 5; ++step) combiner.update(key_of(self.id, step), value);
           if (is_leaving) return;
           combiner.flush();
         });
}

/// `add` is what `Op` does.
template <class Op, unsigned Slots, class T, class Add>
void check_each_way_to_leave(T term, Add add) {
  require_returns();
  for (const Exit exit : {Exit::at_once, Exit::after_the_constructor, Exit::after_updating}) {
    for (unsigned pattern = 0; pattern < 4; ++pattern) {
      std::vector<T> wanted(keys);
      for (unsigned id = 0; id < blocks * threads; ++id) {
        if (leaves(pattern, id) && exit != Exit::after_updating) continue;
        for (unsigned step = 0; step < 5; ++step)
          wanted[key_of(id, step)] = add(wanted[key_of(id, step)], term);
      }
      for (const std::size_t size : {std::size_t{keys}, ~std::size_t{0}}) {
        const Buffer<T> cells(keys);
        const Buffer<unsigned> locks(256);
        update_and_leave<as::block_combiner<Op, T, Slots>>(cells.data(), locks.data(), exit, pattern, size,
                                                           term);
        expect_all(cells.read(), wanted,
                   "exit " + std::to_string(int(exit)) + ", pattern " + std::to_string(pattern));
      }
    }
  }
}

template <class T, unsigned Slots>
void a_combiner_keeps_every_update() {
  check_each_way_to_leave<as::op::add, Slots>(T(1), std::plus<>());
}

struct Tally {
  unsigned count, spare[2];
};

struct AddTallies {
  static constexpr bool associative = true, commutative = true;

  SUITE_HOST_DEVICE Tally operator()(Tally old, Tally operand) const {
    return {old.count + operand.count, {}};
  }
};

void a_combiner_of_locked_cells_keeps_every_update() {
  check_each_way_to_leave<AddTallies, 1024>(Tally{1, {}}, AddTallies{});
}

/// Each queue must have handed out the places from zero up, each of them once.
void expect_every_place_once(const std::vector<unsigned>& marks, const std::vector<unsigned>& lengths,
                             unsigned total) {
  const std::size_t room = marks.size() / lengths.size();
  std::vector<unsigned> wanted(marks.size());
  for (std::size_t i = 0; i < marks.size(); ++i) wanted[i] = i % room < lengths[i / room] ? 1 : 0;
  expect_all(marks, wanted);
  expect(std::accumulate(lengths.begin(), lengths.end(), 0U), total);
}

template <unsigned Queues>
void a_reserver_serves_those_who_stay() {
  require_returns();
  constexpr unsigned room = 2 * blocks * threads;
  for (const bool at_once : {true, false}) {
    for (unsigned pattern = 0; pattern < 3; ++pattern) {
      const Buffer<unsigned> lengths(Queues), marks(std::size_t{Queues} * room);
      launch({blocks, threads}, lengths, marks, at_once, pattern,
             [] SUITE_DEVICE(Thread self, unsigned* counters, unsigned* mark, bool is_early, unsigned who) {
               using Reserver = as::block_reserver<unsigned, Queues>;
               SUITE_SHARED(scratch, typename Reserver::storage);
               if (is_early && leaves(who, self.id)) return;
               const Reserver places(scratch, counters);
               if (leaves(who, self.id)) return;
               for (unsigned turn = 0; turn < 2; ++turn) {
                 const unsigned queue = (self.id + turn) % Queues, place = places.reserve(queue, 1);
                 if (place < room) as::store_add(mark + (queue * room + place), 1);
               }
             });
      unsigned staying = 0;
      for (unsigned id = 0; id < blocks * threads; ++id) staying += leaves(pattern, id) ? 0 : 1;
      expect_every_place_once(marks.read(), lengths.read(), 2 * staying);
    }
  }
}

/// As the threads of a block do under alpaka's and Kokkos's back ends for CPUs.
void cpu_threads_share_storage() {
#if !SUITE_GPU && defined(ATOMSMITH_DETAIL_HOST)
  using Combiner = as::block_combiner<as::op::add, unsigned, 64>;
  using Dynamic = as::block_combiner<as::op::add, unsigned, as::dynamic_slots>;
  using Reserver = as::block_reserver<unsigned>;
  struct Shared {
    Combiner::storage table;
    Bits memory[16];
    Reserver::storage scratch;
  };
  constexpr unsigned workers = 4, turns = 64 * 500;
  const Buffer<Shared> shared(1);
  const Buffer<unsigned> cells(64), length(1), marks(std::size_t{workers} * turns);
  launch({1, workers}, shared, cells, length, marks,
         [](Thread, Shared* block, unsigned* out, unsigned* counter, unsigned* mark) {
           Combiner fixed(block->table, out, 64);
           Dynamic sized(block->memory, sizeof block->memory, out, 64);
           const Reserver places(block->scratch, counter);
           for (unsigned turn = 0; turn < turns; ++turn) {
             if (turn % 4000 == 0) keep_pace();
             fixed.update(turn % 64, 1);
             sized.update(turn % 64, 1);
             as::store_add(mark + places.reserve(1) % (workers * turns), 1, as::order::relaxed);
           }
           fixed.flush();
           sized.flush();
         });
  expect_all(cells.read(), std::vector<unsigned>(64, 2 * workers * turns / 64));
  expect_every_place_once(marks.read(), length.read(), workers * turns);
#else
  skip("a block's threads have a barrier here");
#endif
}

const Scenario scenarios[] = {
    {"a combiner keeps the updates of threads that return", a_combiner_keeps_every_update<unsigned, 2048>},
    {"a small combiner of floats keeps the updates of threads that return",
     a_combiner_keeps_every_update<float, 256>},
    {"a combiner of locked cells keeps the updates of threads that return",
     a_combiner_of_locked_cells_keeps_every_update},
    {"a reserver serves the threads that have not returned", a_reserver_serves_those_who_stay<1>},
    {"a reserver of 200 queues serves the threads that have not returned",
     a_reserver_serves_those_who_stay<200>},
    {"CPU threads share the storage of a combiner and a reserver", cpu_threads_share_storage},
};

}  // namespace
}  // namespace suite
