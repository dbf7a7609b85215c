// Independent pieces of work, on several threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <system_error>
#include <thread>
#include <vector>

namespace irtool {

// Calls `work(index, is_callers_thread)` for each index; it must not throw. With `jobs` zero there
// is a thread for each core.
template <typename Work>
void InParallel(size_t count, unsigned jobs, Work work) {
  std::atomic<size_t> next = 0;
  const auto drain = [&](bool is_callers_thread) {
    for (size_t i = next++; i < count; i = next++) work(i, is_callers_thread);
  };
  const size_t threads = jobs > 0 ? jobs : std::thread::hardware_concurrency();
  std::vector<std::jthread> helpers;
  try {
    while (helpers.size() + 1 < std::min(threads, count)) helpers.emplace_back(drain, false);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads do it all.
  }
  drain(true);
}

}  // namespace irtool
