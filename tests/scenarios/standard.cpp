// What ISO C++26 asks of the classes beyond their operations: construction, constraints, constant
// expressions and padding.
#include <climits>
#include <complex>
#include <cstddef>

#include "scenario.hpp"

// NOLINTBEGIN(misc-use-internal-linkage): unused members of an explicit instantiation would then be reported.
namespace suite::standard {

struct Best {
  int value = INT_MAX;
};

struct Counted {
  int count = 0;
  float sum = 0;
};

struct Wave {
  std::complex<float> amplitude;
  int count;
};

struct Fixed {
  const int value;
};

struct Link {
  const int* next = nullptr;
};

struct Bounds {
  double low = 1, high = -1, weight = 0;
};

struct SetFlags {
  constexpr SetFlags() : level(5) {}
  unsigned char level : 3;
};

struct Computed {
  SUITE_DEVICE Computed() : value(7) {}
  int value;
};

struct ForTheHost {
  constexpr ForTheHost() : value(8) {}
  int value;
};

struct NoDefault {
  constexpr SUITE_DEVICE explicit NoDefault(int given) : value(given) {}
  int value;
};

// These are not complete types to construct until the class around them is.
struct Outer {
  struct Aggregate {
    int value = 5;
  };
  class Hidden {
    int value_ = 6;

   public:
    SUITE_DEVICE int value() const { return value_; }
  };

  as::atomic<Aggregate> aggregate;
  as::atomic<Hidden> hidden;
};

struct alignas(4) Padded {
  short number;
  char letter;
};

struct alignas(16) Tagged {
  const int* pointer;
  unsigned tag;
};

struct Nested {
  char kind;
  Padded parts[2];
  const int* pointer;
  float weight;
};

class alignas(8) Private {
  char small_;
  int large_;

 public:
  SUITE_DEVICE Private(char small, int large) : small_(small), large_(large) {}
  SUITE_DEVICE int sum() const { return small_ + large_; }
};

struct Empty {};

namespace guarded {
/// Any use of `&` on it, or on a template of it, does not compile.
struct Unaddressable {
  short number;
  char letter;
  short spare[2];
};
struct LongUnaddressable : Unaddressable {};
template <class T>
void operator&(const T&) = delete;
}  // namespace guarded
using guarded::LongUnaddressable, guarded::Unaddressable;

}  // namespace suite::standard
// NOLINTEND(misc-use-internal-linkage)

template struct atomsmith::atomic_ref<const int>;
template struct atomsmith::atomic_ref<volatile float>;
template class atomsmith::atomic_ref<suite::standard::Bounds>;
template struct atomsmith::atomic<void*>;
template struct atomsmith::atomic<suite::standard::Best>;

namespace suite {
namespace {

using namespace standard;

static_assert(std::is_trivially_default_constructible_v<as::atomic<Counted, as::thread_scope_block>>);
static_assert(std::is_trivially_default_constructible_v<as::atomic<NoDefault, as::thread_scope_block>>);
static_assert(
    std::is_trivially_default_constructible_v<as::atomic<std::complex<float>, as::thread_scope_block>>);
static_assert(std::is_trivially_default_constructible_v<as::atomic<Fixed, as::thread_scope_block>>);
static_assert(std::is_trivial_v<as::storage_for<as::atomic_flag>>);
static_assert(std::is_nothrow_default_constructible_v<as::atomic<Best>>);
static_assert(sizeof(as::atomic<Best>) == 4 && sizeof(as::atomic<Bounds>) == 24 + alignof(Bounds) &&
              sizeof(as::atomic_flag) == 4);

void default_values() {
  launch({1, 1}, [] SUITE_DEVICE(Thread self) {
    const as::atomic<Best> best, braced{};
    const as::atomic<Counted> counted{};
    const as::atomic<Link> link{};
    const as::atomic<Computed> computed;
    const as::atomic<ForTheHost> for_the_host;
    const as::atomic<SetFlags> flags;
    const Outer outer{};
    as::atomic<Bounds> box;
    self.expect(best.load().value, INT_MAX);
    self.expect(braced.load().value, INT_MAX);
    self.expect(counted.load().count, 0);
    self.check(link.load().next == nullptr);
    self.expect(computed.load().value, 7);
    self.expect(for_the_host.load().value, 8);
    self.expect(int{flags.load().level}, 5);
    self.expect(outer.aggregate.load().value, 5);
    self.expect(outer.hidden.load().value(), 6);
    self.expect(box.exchange(Bounds{}).high, -1);
  });
}

void flags_and_macros() {
  static_assert(ATOMSMITH_ATOMIC_INT_LOCK_FREE == 2 && as::atomic<int>::is_always_lock_free);
  static_assert(ATOMSMITH_ATOMIC_POINTER_LOCK_FREE == 2 && ATOMSMITH_ATOMIC_BOOL_LOCK_FREE == 2);
  launch({1, 1}, [] SUITE_DEVICE(Thread self) {
    const as::atomic_flag clear{false}, set{true}, initialised = ATOMSMITH_ATOMIC_FLAG_INIT;
    const as::atomic<long> number = ATOMSMITH_ATOMIC_VAR_INIT(3);
    self.check(!clear.test() && set.test() && !initialised.test());
    self.expect(number.load(), 3);
  });
}

#if SUITE_GPU
void objects_in_shared_memory() {
  launch({2, 96}, [] SUITE_DEVICE(Thread self) {
    SUITE_SHARED(flag, as::storage_for<as::atomic_flag>);
    SUITE_SHARED(best, as::storage_for<as::atomic<Best>>);
    SUITE_SHARED(counted, as::atomic<Counted>);
    SUITE_SHARED(link, as::atomic<Link>);
    [[maybe_unused]] SUITE_SHARED(wave, as::atomic<Wave>);
    if (self.id % 96 == 0) {
      flag->clear();
      *best = Best{};
      counted = Counted{};
      link = Link{};
    }
    sync_block();
    if (!flag->test_and_set()) best->fetch_update([](Best old) { return Best{old.value - 1}; });
    counted.fetch_update([](Counted old) { return Counted{old.count + 1, old.sum + 2}; });
    sync_block();
    self.expect(best->load().value, INT_MAX - 1);
    self.expect(counted.load().count, 96);
    self.check(link.load().next == nullptr);
  });
}
#endif

// Members that do not apply.

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are no whole expressions.
#define SUITE_PROBE(name, expression)  \
  template <class Class, class = void> \
  constexpr bool name = false;         \
  template <class Class>               \
  constexpr bool name<Class, std::void_t<decltype(std::declval<Class&>() expression)>> = true
// NOLINTEND(bugprone-macro-parentheses)

template <class Class>
using Value = typename Class::value_type&;

SUITE_PROBE(loads, .load());
SUITE_PROBE(waits, .wait(std::declval<Value<Class>>()));
SUITE_PROBE(stores, .store(std::declval<Value<Class>>()));
SUITE_PROBE(assigns, = std::declval<Value<Class>>());
SUITE_PROBE(exchanges, .exchange(std::declval<Value<Class>>()));
SUITE_PROBE(compares, .compare_exchange_weak(std::declval<Value<Class>>(), std::declval<Value<Class>>()));
SUITE_PROBE(updates, .fetch_update(std::declval<int (&)(int)>()));
SUITE_PROBE(fetches_sum, .fetch_add({}));
SUITE_PROBE(stores_sum, .store_add({}, as::order::relaxed));
SUITE_PROBE(fetches_generic_sum, .template fetch_op<as::op::add>({}));
SUITE_PROBE(adds, += {});
SUITE_PROBE(increments, ++);
SUITE_PROBE(masks, &= {});
SUITE_PROBE(takes_fminimum, .fetch_fminimum({}));

template <class C>
constexpr int writers = stores<C> + assigns<C> + exchanges<C> + compares<C> + updates<C>;
template <class C>
constexpr int adders = fetches_sum<C> + stores_sum<C> + fetches_generic_sum<C> + adds<C> + increments<C>;

static_assert(writers<as::atomic_ref<int>> == 5 && writers<as::atomic_ref<volatile int>> == 5);
static_assert(writers<as::atomic_ref<const int>> == 0 && adders<as::atomic_ref<const volatile int>> == 0);
static_assert(loads<as::atomic_ref<const int>> && waits<as::atomic_ref<const int>>);
static_assert(writers<const as::atomic<int>> == 0 && writers<volatile as::atomic<int>> == 5);
static_assert(adders<as::atomic<int>> == 5 && adders<as::atomic_ref<double*>> == 5);
static_assert(adders<as::atomic<bool>> == 0 && adders<as::atomic_ref<Best>> == 0);
static_assert(adders<as::atomic<void*>> == 0 && adders<as::atomic_ref<void (*)()>> == 0);
static_assert(masks<as::atomic<int>> && !masks<as::atomic<float>> && !masks<as::atomic_ref<int*>>);
static_assert(takes_fminimum<as::atomic<float>> && !takes_fminimum<as::atomic<int>>);

template <class From, class To>
constexpr bool converts = std::is_convertible_v<as::atomic_ref<From>, as::atomic_ref<To>>;

static_assert(converts<int, const int> && converts<volatile int, const volatile int>);
static_assert(converts<int*, const int* const> && !converts<int*, const int*> &&
              !converts<int*, void* const>);
static_assert(!converts<const int, int> && !converts<int, unsigned> &&
              !converts<LongUnaddressable, Unaddressable>);
static_assert(!std::is_constructible_v<as::atomic_ref<const int>, as::atomic_ref<volatile int>>);

void conversions() {
  const Buffer<int*> pointers(1);
  const Buffer<Bounds> boxes{Bounds{}};
  const Buffer<as::lock_table<>> locks(1);
  launch({1, 1}, pointers, boxes, locks,
         [] SUITE_DEVICE(Thread self, int** pointer, Bounds* box, as::lock_table<>* table) {
           const as::atomic_ref<const int* const> reader = as::atomic_ref<int*>(*pointer);
           self.check(reader.address() == pointer && reader.load() == nullptr);
           const as::atomic_ref<const Bounds> locked = as::atomic_ref<Bounds>(*box, *table);
           self.check(!locked.is_lock_free());
           self.expect(locked.load().high, -1);
         });
}

// Constant expressions. Each function also runs, so that both ways are held to the same results.

constexpr SUITE_DEVICE bool integers_hold() {
  as::atomic<int> cell{5};
  int expected = 0;
  bool holds = cell.fetch_add(2) == 5 && cell.exchange(INT_MAX, as::memory_order_acq_rel) == 7;
  const int wrapped = ++cell;
  holds = holds && wrapped == INT_MIN && cell.fetch_max(3) == INT_MIN && (cell |= 4) == 7;
  holds = holds && !cell.compare_exchange_strong(expected, 1) && expected == 7;
  holds =
      holds && cell.compare_exchange_strong(expected, 1, as::memory_order_acquire, as::memory_order_relaxed);
  cell.store_sub(2, as::order::release);
  cell.reduce_mul(4);
  cell.wait(0);
  cell.notify_all();
  as::atomic_store_add(&cell, 1);
  as::atomic_thread_fence(as::memory_order_seq_cst);
  return holds && as::kill_dependency(as::atomic_load(&cell)) == -3;
}

constexpr SUITE_DEVICE bool references_hold() {
  double number = 1.5;
  const as::atomic_ref<double> reference(number);
  const as::atomic_ref<const double> reader = reference;
  bool holds =
      (reference += 2) == 3.5 && reference.fetch_min(-0.0) == 3.5 && reference.fmaximum_fetch(0.0) == 0;
  double negative_zero = -0.0;
  holds = holds && !reference.compare_exchange_strong(negative_zero, 1);
  reference = 4;
  return holds && as::fetch_sub(&number, 1) == 4 && reader.load() == 3 && reader.address() == &number;
}

constexpr SUITE_DEVICE bool pointers_hold() {
  int items[4] = {};
  as::atomic<int*> cursor{items};
  int* expected = items + 2;
  const int* const third = cursor += 3;
  const int* const before = cursor--;
  return third == items + 3 && before == third && cursor.fetch_max(items) == items + 2 &&
         cursor.compare_exchange_strong(expected, nullptr) && cursor.load() == nullptr;
}

constexpr SUITE_DEVICE bool classes_hold() {
  as::atomic<Best> best;
  as::atomic<Counted> counted{};
  as::atomic_flag flag;
  Counted none;
  return best.exchange(Best{1}).value == INT_MAX && counted.compare_exchange_strong(none, Counted{2, 3}) &&
         counted.load().sum == 3 && !flag.test_and_set() && flag.test();
}

// GCC cannot tell where padding is in a constant expression.
#ifdef __clang__
constexpr bool padding_is_ignored() {
  as::atomic<Padded> padded{Padded{1, 'a'}};
  Padded expected{1, 'a'};
  return padded.compare_exchange_strong(expected, Padded{2, 'b'}) &&
         !padded.compare_exchange_strong(expected, Padded{}) && expected.letter == 'b';
}
static_assert(padding_is_ignored());

constexpr bool a_large_object_stays_within_the_step_limit() {
  struct Large {
    char letter;
    int numbers[256];
  } expected{};
  return as::atomic<Large>(expected).compare_exchange_strong(expected, Large{});
}
static_assert(a_large_object_stays_within_the_step_limit());
#endif

static_assert(integers_hold() && references_hold() && pointers_hold() && classes_hold());
constexpr as::atomic<short> constant{9};
static_assert(constant.load() == 9);

void constant_functions_run() {
  launch({1, 1}, [] SUITE_DEVICE(Thread self) {
    self.check(integers_hold());
    self.check(references_hold());
    self.check(pointers_hold());
    self.check(classes_hold());
  });
}

// Padding.

/// The object and the expected value get these value bytes, and padding that differs. Then each value byte in
/// turn must make a difference.
template <class T>
void only_value_bytes_count(const std::string& layout) {
  check(layout.size() == sizeof(T), "the layout has a letter for each byte");
  if (sizeof(T) == 16) require_wide_atomics();
  const Buffer<as::lock_table<>> locks(1);
  for (std::size_t changed = 0; changed <= sizeof(T); ++changed) {
    // A GPU reaches a byte through its whole word.
    std::vector<unsigned char> bytes(2 * sizeof(T) + 2);
    for (std::size_t i = 0; i < sizeof(T); ++i) {
      bytes[i] = layout[i] == 'v' ? 0xC1 : 0xAA;
      bytes[sizeof(T) + i] = layout[i] == 'v' ? 0xC1 : 0x55;
    }
    if (changed < sizeof(T)) bytes[changed] ^= 0x10;
    const Buffer<unsigned char> memory(bytes);
    const bool equal = changed == sizeof(T) || layout[changed] != 'v';
    launch({1, 1}, reinterpret_cast<T*>(memory.data()), locks, equal,
           [] SUITE_DEVICE(Thread self [[maybe_unused]], T* pair [[maybe_unused]],
                           as::lock_table<>* table [[maybe_unused]], bool same [[maybe_unused]]) {
             if constexpr (sizeof(T) != 16) {
               const as::atomic_ref<T> reference(pair[0], *table);
               self.expect(reference.wait(pair[1], as::time_limit(0)), !same);
               self.expect(reference.compare_exchange_strong(pair[1], pair[1]), same);
             } else if constexpr (has_wide_atomics) {
               self.expect(as::compare_exchange_strong(pair, pair[1], pair[1]), same);
             }
           });
  }
}

void padded_types() {
  only_value_bytes_count<Padded>("vvv.");
  only_value_bytes_count<Private>("v...vvvv");
  only_value_bytes_count<Nested>(sizeof(void*) == 8 ? "v...vvv.vvv.....vvvvvvvvvvvv...."
                                                    : "v...vvv.vvv.vvvvvvvv");
  only_value_bytes_count<Unaddressable>("vvv.vvvv");
  only_value_bytes_count<Empty>(".");
  only_value_bytes_count<std::nullptr_t>(std::string(sizeof(void*), '.'));
}

void tagged_pointers() {
  only_value_bytes_count<Tagged>(sizeof(void*) == 8 ? "vvvvvvvvvvvv...." : "vvvvvvvv........");
}

void padded_counter() {
  const Buffer<as::atomic<Padded>> cells(1);
  launch({2, 50}, cells, [] SUITE_DEVICE(Thread, as::atomic<Padded> * cell) {
    Padded old = cell->load();
    while (!cell->compare_exchange_strong(old, Padded{short(old.number + 1), 'x'})) continue;
  });
  launch({1, 1}, cells,
         [] SUITE_DEVICE(Thread self, as::atomic<Padded> * cell) { self.expect(cell->load().number, 100); });
}

void no_address_operator() {
  launch({1, 1}, [] SUITE_DEVICE(Thread self) {
    struct Wide {
      Unaddressable parts[3];
    };
    as::atomic<Unaddressable> small{Unaddressable{1, 'a', {}}};
    as::atomic<Wide> wide{};
    Unaddressable expected{};
    small.wait(expected);
    small.notify_one();
    self.check(!small.compare_exchange_strong(expected, expected));
    self.expect(small.fetch_update([](Unaddressable old) { return old; }).letter, 'a');
    self.expect(as::atomic_ref<Unaddressable>(expected).address()->number, 1);
    self.expect(wide.exchange(Wide{}).parts[2].number, 0);
  });
}

const Scenario scenarios[] = {
    {"default constructors run T()", default_values},
    {"the initialisers of flags, and the macros", flags_and_macros},
#if SUITE_GPU
    {"objects with initialisers in shared memory", objects_in_shared_memory},
#endif
    {"references to similar types", conversions},
    {"constexpr functions give the same at run time", constant_functions_run},
    {"compare-exchange and wait ignore padding", padded_types},
    {"a pointer with a tag and padding", tagged_pointers},
    {"a contended loop on a padded type", padded_counter},
    {"a type's operator& is never called", no_address_operator},
};

}  // namespace
}  // namespace suite
