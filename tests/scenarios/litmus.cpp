// Litmus tests of ordering. Each runs ordered, where its weak outcome is forbidden, and relaxed as a
// control. If the control never shows that outcome either, the test has shown nothing and says so.
#include <cstdint>

#include "harness/cluster.hpp"
#include "harness/random.hpp"
#include "scenario.hpp"

namespace suite {
namespace {

using Word = unsigned;

template <class Load, class Store, class Update, class Fence>
struct Orders {
  using load = Load;
  using store = Store;
  using update = Update;
  using fence = Fence;
};

using Relaxed = as::order::relaxed_t;
using SeqCst = as::order::seq_cst_t;
using Unordered = Orders<Relaxed, Relaxed, Relaxed, Relaxed>;
using Paired = Orders<as::order::acquire_t, as::order::release_t, as::order::release_t, as::order::acq_rel_t>;
using Total = Orders<SeqCst, SeqCst, SeqCst, SeqCst>;

/// The accesses of one instance, whose two locations start at zero.
template <class O, class Scope>
struct Access {
  /// Whether this is the control, which may also split an access that must be whole.
  using IsControl = std::is_same<O, Unordered>;

  Word *x, *y;
  /// For the tests that ask, in place of those: a `y` that all lanes of the warp share, and a cell of two
  /// words.
  Word* warp_y;
  std::uint64_t* wide;
  /// In shared memory, for the tests that ask. It starts at `round`.
  float* counter;
  unsigned round;

  static SUITE_DEVICE Word read(Word* at) { return as::load(at, typename O::load{}, Scope{}); }
  static SUITE_DEVICE Word peek(Word* at) { return as::load(at, Relaxed{}, Scope{}); }
  static SUITE_DEVICE Word peek_cached(Word* at) { return as::load(at, Relaxed{}, as::scope::block); }
  static SUITE_DEVICE void write(Word* at) { as::store(at, 1, typename O::store{}, Scope{}); }
  static SUITE_DEVICE void poke(Word* at) { as::store(at, 1, Relaxed{}, Scope{}); }
  static SUITE_DEVICE void fence() { as::fence(typename O::fence{}, Scope{}); }
  static SUITE_DEVICE void bump(Word* at) { as::store_add(at, 1, Relaxed{}, Scope{}); }
  /// Goes through a retry loop, and through combining where there is any.
  static SUITE_DEVICE void update(Word* at) {
    as::store_add_sat(at, 1, typename O::update{}, Scope{}, as::policy::contended);
  }
  static SUITE_DEVICE void bump_together(Word* at) {
    as::store_add(at, 1, Relaxed{}, Scope{}, as::policy::contended);
  }
  static SUITE_DEVICE Word peek_together(Word* at) {
    return as::fetch_add(at, 0, Relaxed{}, Scope{}, as::policy::contended);
  }
  /// Adds one to the first byte of `x`, and gives the byte's old value.
  template <class ByteScope>
  SUITE_DEVICE unsigned bump_byte(ByteScope scope) const {
    if (!IsControl::value) return as::fetch_add(byte(0), 1, Relaxed{}, scope);
    const Word old = peek(x);
    as::store(x, old + 1, Relaxed{}, Scope{});
    return old & 0xFF;
  }
  /// Stores 2 in a byte of `x`, and says whether it soon holds something below that.
  SUITE_DEVICE bool store_is_undone(int index) const {
    as::store(byte(index), 2, Relaxed{}, Scope{});
    bool undone = false;
    for (int look = 0; look < 4; ++look) undone |= as::load(byte(index), Relaxed{}, Scope{}) < 2;
    return undone;
  }
  SUITE_DEVICE unsigned char* byte(int index) const { return reinterpret_cast<unsigned char*>(x) + index; }
  SUITE_DEVICE void raise() const { as::store_add(counter, 1, typename O::update{}, Scope{}); }
  SUITE_DEVICE bool load_sees_raised() const {
    return as::load(counter, typename O::load{}, Scope{}) > float(round);
  }
  SUITE_DEVICE bool add_sees_raised() const {
    return as::fetch_add(counter, 0, typename O::load{}, Scope{}) > float(round);
  }
};

// In each test `play` says whether a role saw its part of the weak outcome.

struct MessagePassing {
  static constexpr unsigned roles = 2;
  template <class A>
  static SUITE_DEVICE bool play(unsigned role, A a) {
    if (role == 0) return a.poke(a.x), a.write(a.y), true;
    const Word flag = a.read(a.y), data = a.peek(a.x);
    return flag == 1 && data == 0;
  }
};

struct MessageByUpdate {
  static constexpr unsigned roles = 2;
  template <class A>
  static SUITE_DEVICE bool play(unsigned role, A a) {
    if (role == 0) return a.poke(a.x), a.update(a.y), true;
    return MessagePassing::play(role, a);
  }
};

struct MessageByFences {
  static constexpr unsigned roles = 2;
  template <class A>
  static SUITE_DEVICE bool play(unsigned role, A a) {
    if (role == 0) return a.poke(a.x), a.fence(), a.poke(a.y), true;
    const Word flag = a.peek(a.y);
    a.fence();
    const Word data = a.peek(a.x);
    return flag == 1 && data == 0;
  }
};

// In these two, the flag is a float in one role's shared memory, where ptxas turns its add into a loop.

struct ReleaseBySharedLoop {
  [[maybe_unused]] static constexpr unsigned roles = 2;
  template <class A>
  static SUITE_DEVICE bool play(unsigned role, A a) {
    // The data is late by moments at most, so another store holds it up and the reader lies in wait.
    if (role == 0) return a.poke(a.y), a.poke(a.x), a.raise(), true;
    for (int spin = 0; spin < 32; ++spin) {
      if (a.load_sees_raised()) return a.peek(a.x) == 0;
    }
    return false;
  }
};

struct AcquireBySharedLoop {
  [[maybe_unused]] static constexpr unsigned roles = 2;
  template <class A>
  static SUITE_DEVICE bool play(unsigned role, A a) {
    if (role == 0) return a.poke(a.x), a.raise(), true;
    // The first read leaves a line in the L1 cache, which the acquire must drop.
    return a.peek_cached(a.x) == 0 && a.add_sees_raised() && a.peek_cached(a.x) == 0;
  }
};

#if SUITE_CUDA_SYNTAX

// The next six rest on the hardware, since the PTX memory model promises less. docs/semantics.md has the
// reasons.

/// Each lane writes its own data and fences, but only one of them makes the write that follows.
struct ReleaseFenceBeforeCombining {
  static constexpr unsigned roles = 2;
  template <class A>
  static SUITE_DEVICE bool play(unsigned role, A a) {
    if (role == 0) return a.poke(a.x), a.fence(), a.bump_together(a.warp_y), true;
    for (int spin = 0; spin < 8; ++spin) {
      if (a.read(a.warp_y) == Word(warpSize)) return a.peek(a.x) == 0;
    }
    return false;
  }
};

/// Only one lane makes the read, and each then fences and reads its own data, which its cache may hold.
struct AcquireFenceAfterCombining {
  static constexpr unsigned roles = 2;
  template <class A>
  static SUITE_DEVICE bool play(unsigned role, A a) {
    if (role == 0) return a.poke(a.x), a.fence(), a.bump(a.warp_y), true;
    const Word early = a.peek_cached(a.x), flag = a.peek_together(a.warp_y);
    a.fence();
    return early == 0 && flag == Word(warpSize) && a.peek_cached(a.x) == 0;
  }
};

/// A byte is stored as a byte and updated as a word. The update must not overwrite a store that it did not
/// see.
struct ByteStoreAgainstUpdate {
  static constexpr unsigned roles = 2;
  template <class A>
  static SUITE_DEVICE bool play(unsigned role, A a) {
    return role == 0 ? a.store_is_undone(0) : a.bump_byte(as::scope::device) == 0;
  }
};

/// The update's own scope leaves out the thread that stores the next byte.
struct ByteStoreBesideUpdate {
  static constexpr unsigned roles = 2;
  template <class A>
  static SUITE_DEVICE bool play(unsigned role, A a) {
    return role == 0 ? a.store_is_undone(1) : a.bump_byte(as::scope::thread) == 0;
  }
};

/// A reduction that finds another's write in its cache makes none, and a release must still pass that write
/// on.
struct ReleaseAfterSkippedWrite {
  static constexpr unsigned roles = 3;
  template <class A>
  static SUITE_DEVICE bool play(unsigned role, A a) {
    if (role == 0) return as::reduce_max(a.x, 1), true;
    if (role == 1) return as::reduce_max(a.x, 1), a.write(a.y), true;
    const Word early = a.peek_cached(a.x), flag = a.read(a.y);
    return early == 0 && flag == 1 && a.peek_cached(a.x) == 0;
  }
};

/// The read of `policy::read_cached` has a scope that leaves out the writer, and must still be whole.
struct CachedReadOfTwoWords {
  static constexpr unsigned roles = 2;
  template <class A>
  static SUITE_DEVICE bool play(unsigned role, A a) {
    if (role == 0) return as::store_max(a.wide, 0x1'0000'0001, Relaxed{}, as::scope::device), true;
    Word* const halves = reinterpret_cast<Word*>(a.wide);
    if (A::IsControl::value) return a.peek(halves) == 0 && a.peek(halves + 1) != 0;
    const std::uint64_t seen = as::load(a.wide, Relaxed{}, as::scope::block);
    return Word(seen) != Word(seen >> 32);
  }
};

#endif

/// The role whose shared memory holds the counter, if the test has one.
template <class Test>
constexpr int counter_owner = std::is_same_v<Test, ReleaseBySharedLoop>   ? 0
                              : std::is_same_v<Test, AcquireBySharedLoop> ? 1
                                                                          : -1;

struct StoreBuffering {
  static constexpr unsigned roles = 2;
  template <class A>
  static SUITE_DEVICE bool play(unsigned role, A a) {
    a.write(role == 0 ? a.x : a.y);
    return a.read(role == 0 ? a.y : a.x) == 0;
  }
};

struct StoreBufferingByFences {
  static constexpr unsigned roles = 2;
  template <class A>
  static SUITE_DEVICE bool play(unsigned role, A a) {
    a.poke(role == 0 ? a.x : a.y);
    a.fence();
    return a.peek(role == 0 ? a.y : a.x) == 0;
  }
};

struct LoadBuffering {
  static constexpr unsigned roles = 2;
  template <class A>
  static SUITE_DEVICE bool play(unsigned role, A a) {
    const Word seen = a.read(role == 0 ? a.x : a.y);
    a.write(role == 0 ? a.y : a.x);
    return seen == 1;
  }
};

struct IndependentReads {
  static constexpr unsigned roles = 4;
  template <class A>
  static SUITE_DEVICE bool play(unsigned role, A a) {
    Word *first = role % 2 == 0 ? a.x : a.y, *second = role % 2 == 0 ? a.y : a.x;
    if (role < 2) return a.write(first), true;
    const Word early = a.read(first), late = a.read(second);
    return early == 1 && late == 0;
  }
};

/// A 2 can only come from a relaxed update that continues the release's sequence.
struct ReleaseSequence {
  static constexpr unsigned roles = 3;
  template <class A>
  static SUITE_DEVICE bool play(unsigned role, A a) {
    if (role == 0) return MessagePassing::play(role, a);
    if (role == 1) return a.bump(a.y), true;
    const Word flag = a.read(a.y), data = a.peek(a.x);
    return flag == 2 && data == 0;
  }
};

/// Where an instance's roles run, and so the narrowest scope that has to order them.
using AcrossWarps = as::scope::block_t;
using WithinCluster = as::scope::cluster_t;
using AcrossBlocks = as::scope::device_t;
using AcrossCores = as::scope::system_t;

constexpr unsigned batch = SUITE_CUDA_SYNTAX ? 1u << 22 : 1u << 15;

struct Arena {
  Word* locations;
  /// For each role, a byte for each instance.
  unsigned char* sightings;
  unsigned* arrivals;
  unsigned seed;

  /// Scatters the instances, so that neighbouring lanes do not move as one and `x` and `y` lie far apart.
  template <class Test, class A>
  SUITE_DEVICE void play(unsigned role, unsigned instance, unsigned first_in_warp = 0,
                         float* counter = nullptr, unsigned round = 0) const {
    const auto y_of = [this](unsigned each) { return locations + batch + each * 0x85EBCA6Bu % batch; };
    const unsigned x = instance * 0x9E3779B1u % batch;
    const A access{
        locations + x, y_of(instance), y_of(first_in_warp), reinterpret_cast<std::uint64_t*>(locations) + x,
        counter,       round};
    sightings[role * batch + instance] = Test::play(role, access);
  }
};

#if SUITE_CUDA_SYNTAX

constexpr unsigned team_size = 128, teams = 128;
constexpr std::uint64_t instances = 100'000'000;

/// A team is `team_size` threads for each role. Its warps meet before each round, as far as a short spin
/// allows, and then wait a random moment so that the roles overlap in every way.
template <class Test, class A, bool in_one_block>
__global__ void __launch_bounds__(512) litmus_kernel(Arena arena) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned role = thread / team_size % Test::roles, team = thread / team_size / Test::roles;
  const unsigned member = team * team_size + thread % team_size;
  unsigned* const arrivals = arena.arrivals + member / warpSize * 32;
  Random random(arena.seed * 65536 + thread / warpSize);
  float* counter = nullptr;
  if constexpr (counter_owner<Test> >= 0) {
    __shared__ float counters[team_size];
    counters[threadIdx.x] = 0;
    counter = in_block(counters + threadIdx.x, counter_owner<Test>);
    sync_cluster();
  }
  for (unsigned round = 0; round < batch / (teams * team_size); ++round) {
    if (in_one_block) {
      sync_block();
    } else {
      if (thread % warpSize == 0) atomicAdd(arrivals, 1);
      const volatile unsigned* const watched = arrivals;
      for (int spin = 0; spin < 64 && *watched < (round + 1) * Test::roles; ++spin) continue;
    }
    const long long delay = random.below(2u << random.below(11)), start = clock64();
    while (clock64() - start < delay) continue;
    const unsigned instance = round * teams * team_size + member;
    arena.play<Test, A>(role, instance, instance - instance % warpSize, counter, round);
  }
  // A block's shared memory ends with it.
  if constexpr (counter_owner<Test> >= 0) sync_cluster();
}

template <class Test, class A, class Placement>
void run_batch(Arena arena) {
  if constexpr (std::is_same_v<Placement, AcrossWarps>) {
    litmus_kernel<Test, A, true><<<teams, team_size * Test::roles>>>(arena);
  } else if constexpr (std::is_same_v<Placement, AcrossBlocks>) {
    litmus_kernel<Test, A, false><<<teams * Test::roles, team_size>>>(arena);
  } else {
    launch_in_clusters(litmus_kernel<Test, A, false>, teams * Test::roles, team_size, Test::roles, arena);
  }
  finish();
}

#else

constexpr std::uint64_t instances = 16 * std::uint64_t(batch);

/// Waits briefly for so many arrivals. It orders nothing.
[[maybe_unused]] void meet(unsigned* arrivals, unsigned wanted) {
  as::store_add(arrivals, 1, as::order::relaxed);
  for (int spin = 0; spin < 2000 && as::load(arrivals, as::order::relaxed) < wanted; ++spin) continue;
}

template <class Test, class A, class Placement>
void run_batch(Arena arena) {
  launch(SUITE_GPU ? Grid(Test::roles, 1) : Grid(1, Test::roles), [arena](Thread self) {
    for (unsigned instance = 0; instance < batch; ++instance) {
#if SUITE_GPU
      if (instance % 16 == 0) meet(arena.arrivals, (instance / 16 + 1) * Test::roles);
#else
      if (instance % 16 == 0) keep_pace();
#endif
      arena.play<Test, A>(self.id, instance);
    }
  });
}

#endif

/// Counts the instances in which every role saw its part.
unsigned count_weak(const unsigned char* sightings, unsigned roles) {
  const Grid grid = SUITE_GPU ? Grid(8, 512) : Grid(1, 1);
  const Buffer<unsigned> counts(std::size_t(grid.blocks) * grid.threads);
  launch(grid, sightings, roles, counts,
         [] SUITE_DEVICE(Thread self, const unsigned char* seen, unsigned players, unsigned* out) {
           unsigned weak = 0;
           for (unsigned instance = self.id; instance < batch; instance += self.total) {
             unsigned all = 1;
             for (unsigned role = 0; role < players; ++role) all &= seen[role * batch + instance];
             weak += all;
           }
           out[self.id] = weak;
         });
  unsigned weak = 0;
  for (const unsigned part : counts.read()) weak += part;
  return weak;
}

struct Tally {
  std::uint64_t runs = 0, weak = 0;
};

Tally tally(void (*run)(Arena), unsigned roles) {
  const std::size_t words = 3 * std::size_t(batch);
  const Buffer<Word> memory(words);
  const Buffer<unsigned char> sightings(std::size_t(roles) * batch);
  Tally result;
  for (unsigned seed = 0; result.runs < (is_brief() ? batch : instances); ++seed) {
    zero_bytes(memory.data(), words * sizeof(Word));
    run({memory.data(), sightings.data(), memory.data() + words - batch, seed});
    result.weak += count_weak(sightings.data(), roles);
    result.runs += batch;
  }
  return result;
}

template <class Test, class Ordered, class Placement>
void litmus() {
  if (std::is_same_v<Placement, WithinCluster> && !platform().has_clusters)
    skip("this target has no clusters");
#ifdef SUITE_UNDER_QEMU
  // `std::atomic` fails there too. tests/codegen checks that these accesses are `stlr` and `ldar`.
  if (std::is_same_v<Test, StoreBuffering>) skip("qemu lets a load-acquire pass a store-release");
#endif
  const Tally ordered = tally(run_batch<Test, Access<Ordered, Placement>, Placement>, Test::roles);
  const Tally control = tally(run_batch<Test, Access<Unordered, Placement>, Placement>, Test::roles);
  count("ordered litmus instances", ordered.runs);
  const std::string summary = "of " + std::to_string(ordered.runs) + " instances, weak when ordered " +
                              std::to_string(ordered.weak) + ", when relaxed " + std::to_string(control.weak);
  check(ordered.weak == 0, summary);
  if (control.weak == 0) skip("not observable here: " + summary);
  note(summary);
}

template <class Placement>
void add_litmus_tests(const std::string& where) {
  add_scenario("message passing " + where, litmus<MessagePassing, Paired, Placement>);
  add_scenario("message passing by a retry loop " + where, litmus<MessageByUpdate, Paired, Placement>);
  add_scenario("message passing by fences " + where, litmus<MessageByFences, Paired, Placement>);
  add_scenario("store buffering " + where, litmus<StoreBuffering, Total, Placement>);
  add_scenario("store buffering by fences " + where, litmus<StoreBufferingByFences, Total, Placement>);
  add_scenario("load buffering " + where, litmus<LoadBuffering, Paired, Placement>);
  add_scenario("IRIW " + where, litmus<IndependentReads, Total, Placement>);
  add_scenario("a release sequence " + where, litmus<ReleaseSequence, Paired, Placement>);
}

bool add_all() {
#if SUITE_CUDA_SYNTAX
  add_litmus_tests<AcrossWarps>("across warps");
  add_litmus_tests<AcrossBlocks>("across blocks");
  add_scenario("a release fence before a combined update",
               litmus<ReleaseFenceBeforeCombining, Paired, AcrossBlocks>);
  add_scenario("an acquire fence after a combined update",
               litmus<AcquireFenceAfterCombining, Paired, AcrossBlocks>);
  add_scenario("a byte's store against its update", litmus<ByteStoreAgainstUpdate, Paired, AcrossBlocks>);
  add_scenario("a byte's store beside an update", litmus<ByteStoreBesideUpdate, Paired, AcrossBlocks>);
  add_scenario("a release after a skipped write", litmus<ReleaseAfterSkippedWrite, Paired, AcrossBlocks>);
  add_scenario("a cached read of two words", litmus<CachedReadOfTwoWords, Paired, AcrossBlocks>);
#if !defined(__HIP__)
  add_litmus_tests<WithinCluster>("within a cluster");
  add_scenario("a release by a loop in shared memory", litmus<ReleaseBySharedLoop, Paired, WithinCluster>);
  add_scenario("an acquire by a loop in shared memory", litmus<AcquireBySharedLoop, Paired, WithinCluster>);
#endif
#else
  add_litmus_tests<AcrossCores>("across cores");
#endif
  return true;
}

[[maybe_unused]] const bool added = add_all();

}  // namespace
}  // namespace suite
