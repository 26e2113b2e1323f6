// Each type has a letter for each of its bytes: `v` if it is part of the value.
#include <atomsmith/atomic.hpp>
namespace as = atomsmith;

struct padded {
  short number;
  char letter;
};
struct derived : padded {
  double number;
};
struct tagged {
  void* pointer;
  unsigned tag;
};
struct nested {
  char kind;
  padded parts[2];
  const tagged* pointer;
  bool flag;
};
class hidden {
 public:
  char small;

 protected:
  int large;

 public:
  ATOMSMITH_HOST_DEVICE hidden() {}
};
struct empty {};

extern "C" ATOMSMITH_HOST_DEVICE void wrong_mask();

template <class T, int Size>
ATOMSMITH_HOST_DEVICE ATOMSMITH_FORCE_INLINE void check(const char (&layout)[Size]) {
  static_assert(sizeof(T) == Size - 1);
  const auto mask = as::detail::value_mask<as::detail::array<unsigned char, Size - 1>, T>();
  ATOMSMITH_UNROLL
  for (int byte = 0; byte < Size - 1; ++byte) {
    if (mask[byte] != (layout[byte] == 'v' ? 0xFF : 0)) wrong_mask();
  }
}

extern "C" __attribute__((global)) void check_all() {
  check<padded>("vvv.");
  check<derived>("vvv.....vvvvvvvv");
  check<tagged>("vvvvvvvvvvvv....");
  check<nested>("v.vvv.vvv.......vvvvvvvvv.......");
  check<hidden>("v...vvvv");
  check<empty>(".");
  check<decltype(nullptr)>("........");
#ifdef CONTROL
  check<padded>("vvvv");
#endif
}
