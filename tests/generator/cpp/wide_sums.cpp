#include <atomsmith/complex.hpp>
#include <complex>

void add(unsigned __int128* wide, float* real, std::complex<float>* pair) {
  atomsmith::fetch_add(wide, 1);
  atomsmith::fetch_add(real, 1.0F);
  atomsmith::fetch_add(pair, std::complex<float>(1, 2));
}
