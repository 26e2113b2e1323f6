struct field {
  unsigned char n;
};
namespace op {
template <int>
struct array {
  unsigned char n;
};
}  // namespace op
namespace types {
using f32 = float;
}
namespace atomsmith {
inline int inside() { return 10000; }
}  // namespace atomsmith
inline int inside() { return 0; }
struct kind {
  static constexpr int is = 100;
};
constexpr float lanes = 4;
inline float decode(unsigned bits) { return float(bits) / 2; }
inline float encode(float value) { return value * 2; }
inline int half_to_float(int bits) { return bits + 100; }
inline double sum(double a, double b) { return 10 * a + b; }
inline double result(double a, double b) { return a + b; }
inline int width(double) { return 0; }
inline int order(int n) { return 1000 * n; }
inline int identity() { return 0; }
template <class T>
T lowest() {
  return -7;
}
inline unsigned update(unsigned n) { return n + 1; }
