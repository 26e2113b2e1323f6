// Objects that are too wide for the hardware, under a lock.
#pragma once

#include "lock_word.hpp"

namespace atomsmith {

/// Locks for `atomic_ref`s to objects that are too wide for a target. The caller owns it, and keeps it
/// where every thread that uses those objects can reach it. All references to one object must share one.
///
/// The table and the objects may be mapped at several addresses, as in memory that processes share. With more
/// than 4,096 slots, an object must then lie at the same distance from the table for all who use it.
///
/// Any fill, zero included, leaves it unlocked, unless a word happens to equal `detail::lock_held`.
template <detail::size_t Slots = 256>
class lock_table {
  static_assert(Slots > 0, "a lock_table needs at least one slot");
  friend class lock_table_ref;

  detail::bits32 locks_[Slots];
};

/// A lock table whose size is chosen at run time. It refers to words that the caller owns, which follow the rules
/// of a `lock_table`. Pass it by value.
class lock_table_ref {
 public:
  /// Each of the `count` words is a slot, and there must be at least one.
  ATOMSMITH_DETAIL_FN lock_table_ref(unsigned* words, detail::size_t count) noexcept : locks_(words), slots_(count) {
    if (count == 0) detail::backend::trap();
  }
  /// The same locks as `table` has.
  template <detail::size_t Slots>
  ATOMSMITH_DETAIL_CONSTEXPR lock_table_ref(lock_table<Slots>& table) noexcept : locks_(table.locks_), slots_(Slots) {}

 private:
  template <class, thread_scope, class...> friend class atomic_ref;

  ATOMSMITH_DETAIL_FN detail::bits32* lock_for(const volatile void* object) const {
    // Of an address, all mappings agree only on the offset in the page. That cannot fill a larger table.
    constexpr detail::size_t smallest_page = 4096;
    const detail::size_t address = detail::address_value(object);
    const detail::bits64 key =
        slots_ <= smallest_page ? address % smallest_page : address - detail::address_value(locks_);
    const detail::bits64 fraction = (key * 0x9E37'79B9'7F4A'7C15ULL) >> 32;
    return locks_ + ((fraction * slots_) >> 32);
  }

  detail::bits32* locks_;
  detail::size_t slots_;
};

namespace detail {

/// All the bytes of an object. A copy of a `T` would not do, since it need not keep the padding.
template <class T>
class image {
  using units = in_units<T>;

  alignas(T) typename units::row units_;

 public:
  ATOMSMITH_DETAIL_FN image() : units_{} {}

  ATOMSMITH_DETAIL_FN T* value() { return static_cast<T*>(static_cast<void*>(&units_)); }

  ATOMSMITH_DETAIL_FN void copy_from(const T* object) { units::copy(value(), object); }
  ATOMSMITH_DETAIL_FN void copy_to(T* object) { units::copy(object, value()); }
  ATOMSMITH_DETAIL_FN bool matches(const T* object) const { return units::agree(&units_, object); }

  template <class Team>
  ATOMSMITH_DETAIL_FN void copy_from_lane(const Team& peers, int lane) {
    units::for_each([&](int index) ATOMSMITH_DETAIL_INLINED { units_[index] = peers.value_of(lane, units_[index]); });
  }
};

template <class T, class Backend = backend>
struct locked_place {
  using value_type = T;
  using direct = direct_place<T, alignof(T), Backend>;

  T* object;
  bits32* lock;

  template <class Call, bool = false>
  ATOMSMITH_DETAIL_FN T load() const {
    return read_before<Call>([] {});
  }

  template <class Call>
  ATOMSMITH_DETAIL_FN void store(const T& value) const {
    object_lock<Backend, Call>::run(lock, [&]() ATOMSMITH_DETAIL_INLINED { assign(value); });
  }

  template <class Call>
  ATOMSMITH_DETAIL_FN T exchange(const T& value) const {
    return read_before<Call>([&]() ATOMSMITH_DETAIL_INLINED { assign(value); });
  }

  template <class Call>
  ATOMSMITH_DETAIL_FN bool compare_exchange(T& expected, const T& desired) const {
    bool swapped = false;
    object_lock<Backend, Call>::run(lock, [&]() ATOMSMITH_DETAIL_INLINED {
      image<T> old;
      old.copy_from(object);
      swapped = detail::same_value(*old.value(), expected);
      if (swapped) assign(desired);
      else old.copy_to(detail::address_of(expected));
    });
    return Backend::after_loop(swapped);
  }

  /// The function runs outside the lock, so it may use any atomic object, whichever lock that has.
  /// A team passes the value from lane to lane, and its leader stores the outcome.
  template <class Call, class Function>
  ATOMSMITH_DETAIL_FN T fetch_update(Function& function) const {
    lock_claim<Backend, Call> claim{lock};
    image<T> old, desired;
    bool stored = false;
    const auto begin = [&]() ATOMSMITH_DETAIL_INLINED {
      return claim.try_begin([&]() ATOMSMITH_DETAIL_INLINED { desired.copy_from(object); });
    };
    const auto apply = [&]() ATOMSMITH_DETAIL_INLINED {
      old.copy_from(desired.value());
      detail::write(desired.value(), detail::invoke(function, detail::read(desired.value())));
    };
    const auto store = [&]() ATOMSMITH_DETAIL_INLINED {
      stored = old.matches(object);
      if (stored) desired.copy_to(object);
    };
    while (!Backend::after_loop(stored)) {
      detail::once_taken<Backend>(object, begin, [&](const team<Backend>& peers) ATOMSMITH_DETAIL_INLINED {
        peers.take_turns(apply, [&](int lane) ATOMSMITH_DETAIL_INLINED { desired.copy_from_lane(peers, lane); });
        if (peers.leads()) claim.end(store);
        stored = peers.agree(stored);
      });
    }
    return detail::read(old.value());
  }

  template <class Op, class Type, class Call>
  ATOMSMITH_DETAIL_FN T modify(typename Type::bits operand) const {
    uninitialised<T> old;
    object_lock<Backend, Call>::run(lock, [&] {
      detail::write(detail::address_of(old.value), direct::template modify_unshared<Op, Type>(object, operand));
    });
    return old.value;
  }

 private:
  ATOMSMITH_DETAIL_FN void assign(const T& value) const { in_units<T>::copy(object, detail::address_of(value)); }

  template <class Call, class Action>
  ATOMSMITH_DETAIL_FN T read_before(Action action) const {
    image<T> old;
    object_lock<Backend, Call>::run(lock, [&]() ATOMSMITH_DETAIL_INLINED { old.copy_from(object), action(); });
    return detail::read(old.value());
  }
};

/// A 16-byte object, which only some targets can reach without a lock. It is locked if it was given one.
/// Only a reference that was made on another target can have neither a lock nor an instruction.
template <class T, class Backend = backend>
struct wide_place {
  using value_type = T;
  using direct = direct_place<T, alignof(T), Backend>;
  using locked = locked_place<T, Backend>;

  T* object;
  bits32* lock;

  template <class Call, bool = false>
  ATOMSMITH_DETAIL_FN T load() const {
    if (lock == nullptr) {
      // The reference's constructor has refused a read-only object if this load would write.
      if constexpr (is_available<Backend, bits128>) return direct{object}.template load<Call>();
      else Backend::trap();
    }
    return locked{object, lock}.template load<Call>();
  }

  template <class Call>
  ATOMSMITH_DETAIL_FN void store(const T& value) const {
    if (lock == nullptr) {
      if constexpr (is_available<Backend, bits128>) return direct{object}.template store<Call>(value);
      else Backend::trap();
    }
    return locked{object, lock}.template store<Call>(value);
  }

  template <class Call>
  ATOMSMITH_DETAIL_FN T exchange(const T& value) const {
    if (lock == nullptr) {
      if constexpr (is_available<Backend, bits128>) return direct{object}.template exchange<Call>(value);
      else Backend::trap();
    }
    return locked{object, lock}.template exchange<Call>(value);
  }

  template <class Call>
  ATOMSMITH_DETAIL_FN bool compare_exchange(T& expected, const T& desired) const {
    if (lock == nullptr) {
      if constexpr (is_available<Backend, bits128>) {
        return direct{object}.template compare_exchange<Call>(expected, desired);
      } else {
        Backend::trap();
      }
    }
    return locked{object, lock}.template compare_exchange<Call>(expected, desired);
  }

  template <class Call, class Function>
  ATOMSMITH_DETAIL_FN T fetch_update(Function& function) const {
    if (lock == nullptr) {
      if constexpr (is_available<Backend, bits128>) return direct{object}.template fetch_update<Call>(function);
      else Backend::trap();
    }
    return locked{object, lock}.template fetch_update<Call>(function);
  }

  template <class Op, class Type, class Call>
  ATOMSMITH_DETAIL_FN T modify(bits128 operand) const {
    if (lock == nullptr) {
      if constexpr (is_available<Backend, bits128>) return direct{object}.template modify<Op, Type, Call>(operand);
      else Backend::trap();
    }
    return locked{object, lock}.template modify<Op, Type, Call>(operand);
  }
};

}  // namespace detail
}  // namespace atomsmith
