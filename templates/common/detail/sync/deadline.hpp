// A `time_point` of `std::chrono` or `cuda::std::chrono`, with any clock, unit and range.
#pragma once

#include "../base/bits.hpp"

namespace atomsmith::detail {

template <class TimePoint>
struct until {
  const TimePoint& deadline;

  /// About how many nanoseconds remain. It is zero only once the clock has reached the deadline.
  ATOMSMITH_NO_EXEC_CHECK
  template <class Clock = typename TimePoint::clock>
  ATOMSMITH_DETAIL_FN bits64 left() const {
    // Subtracting the time points, or even comparing them, overflows if they are far apart.
    const auto now = Clock::now();
    const double start = nanoseconds(now), gap = nanoseconds(deadline) - start;
    const double error = (start < 0 ? -start : start) * 0x1p-48;
    if (gap > error + 1) return gap < 1e19 ? static_cast<bits64>(gap) : ~bits64{0};
    return gap >= -error && now < deadline ? 1 : 0;
  }

 private:
  ATOMSMITH_NO_EXEC_CHECK
  template <class Point, class Period = typename Point::period>
  static ATOMSMITH_DETAIL_FN double nanoseconds(const Point& point) {
    const auto ticks = static_cast<double>(point.time_since_epoch().count());
    return ticks * (1e9 * static_cast<double>(Period::num) / static_cast<double>(Period::den));
  }
};

}  // namespace atomsmith::detail
