#include <mylib/atomic.hpp>
__attribute__((global)) void enclose(my::box* boxes, my::box point) {
  mylib::store_enclose(boxes, point, mylib::order::relaxed, mylib::scope::device, mylib::space::global);
}
