// The load would wait for ever if the update kept its lock.
#include <atomsmith/atomic.hpp>
struct wide {
  long words[3];
};
int main() {
  atomsmith::atomic<wide> cell{wide{{1, 2, 3}}};
  try {
    cell.fetch_update([](wide) -> wide { throw 0; });
  } catch (int) {
    return cell.load().words[2] == 3 ? 0 : 1;
  }
  return 1;
}
