// How many threads the process may keep busy. A job often has only a few of its machine's cores.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>

#ifdef __linux__
#  include <sched.h>
#endif

#include "../base/meta.hpp"

namespace atomsmith::detail::scatter {

/// A limit of zero is none.
ATOMSMITH_DETAIL_HOST_FN unsigned tighter(unsigned limit, unsigned other) {
  return other != 0 && (limit == 0 || other < limit) ? other : limit;
}

// These are templates so that a file which does not call them gets no warning.

#ifdef __linux__

template <class = void>
static ::std::string text_of_file(const ::std::string& path) {
  char text[4096];
  ::std::FILE* const file = ::std::fopen(path.c_str(), "re");
  if (file == nullptr) return {};
  const size_t length = ::std::fread(text, 1, sizeof text, file);
  ::std::fclose(file);
  return {text, length};
}

/// The processors that the quota of one control group pays for, rounded up. Without a quota, it is "max" or -1.
template <class = void>
static unsigned quota_in(const ::std::string& folder) {
  ::std::string text = text_of_file(folder + "/cpu.max");
  if (text.empty()) text = text_of_file(folder + "/cpu.cfs_quota_us") + text_of_file(folder + "/cpu.cfs_period_us");
  char* rest = nullptr;
  const long long quota = ::std::strtoll(text.c_str(), &rest, 10), period = ::std::strtoll(rest, nullptr, 10);
  return quota > 0 && period > 0 ? static_cast<unsigned>((quota + period - 1) / period) : 0;
}

/// The least quota of the groups that `membership` lists and of their ancestors. Its lines are
/// `number:controllers:path`.
template <class = void>
static unsigned quota_of(const ::std::string& membership, const ::std::string& root) {
  unsigned limit = 0;
  for (size_t start = 0, end; (end = membership.find('\n', start)) != ::std::string::npos; start = end + 1) {
    const size_t first = membership.find(':', start) + 1, second = membership.find(':', first);
    if (second >= end) break;
    // Version 2 names no controllers. Version 1 has a folder for each list of them.
    const ::std::string controllers = membership.substr(first, second - first);
    if (!controllers.empty() && (',' + controllers + ',').find(",cpu,") == ::std::string::npos) continue;
    ::std::string folder = root;
    folder.append("/").append(controllers).append(membership, second + 1, end - second - 1);
    for (; folder.size() >= root.size(); folder.resize(folder.rfind('/'))) limit = tighter(limit, quota_in(folder));
  }
  return limit;
}

template <class = void>
static unsigned limit_of_system() {
  static const unsigned quota = quota_of(text_of_file("/proc/self/cgroup"), "/sys/fs/cgroup");
  cpu_set_t allowed[8];
  const bool is_known = sched_getaffinity(0, sizeof allowed, allowed) == 0;
  return tighter(quota, is_known ? static_cast<unsigned>(CPU_COUNT_S(sizeof allowed, allowed)) : 0);
}

#else

template <class = void>
static unsigned limit_of_system() {
  return 0;
}

#endif

template <class = void>
static unsigned allowed_threads() {
  static const unsigned of_machine = ::std::thread::hardware_concurrency();
  const char* const asked = ::std::getenv("OMP_NUM_THREADS");
  const long first_level = asked != nullptr ? ::std::strtol(asked, nullptr, 10) : 0;
  const unsigned limit =
      tighter(tighter(of_machine, limit_of_system()), first_level > 0 ? static_cast<unsigned>(first_level) : 0);
  return limit != 0 ? limit : 1;
}

}  // namespace atomsmith::detail::scatter
