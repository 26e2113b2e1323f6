// The test includes macros.hpp and HIP's runtime before this, in each order.
ATOMSMITH_HOST_DEVICE ATOMSMITH_NO_INLINE int first(int* ATOMSMITH_RESTRICT p) { return *p; }
ATOMSMITH_HOST_DEVICE ATOMSMITH_NO_INLINE_GPU int second(int* p) { return p[ATOMSMITH_STRIDED(2, 3)]; }
ATOMSMITH_HOST_DEVICE ATOMSMITH_FORCE_INLINE int third(int* p) { return first(p) + second(p); }
