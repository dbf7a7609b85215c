// Independent pieces of work, on several threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <system_error>
#include <thread>
#include <variant>
#include <vector>

namespace irtool {

// Calls `work(first, end, is_callers_thread, state)` for runs of indices that make up `count`; it
// must not throw. Each thread has a `State`. With `jobs` zero there is a thread for each core.
template <typename State = std::monostate, typename Work>
void InParallel(size_t count, unsigned jobs, const Work& work) {
  const size_t threads = std::max(1U, jobs > 0 ? jobs : std::thread::hardware_concurrency());
  std::atomic<size_t> next = 0;
  const auto drain = [&](bool is_callers_thread) {
    State state;
    while (true) {
      // Runs get shorter, so that the threads end together.
      const size_t run =
          std::clamp<size_t>((count - std::min<size_t>(next, count)) / threads / 8, 1, 256);
      const size_t first = next.fetch_add(run);
      if (first >= count) return;
      work(first, std::min(first + run, count), is_callers_thread, state);
    }
  };
  std::vector<std::jthread> helpers;
  try {
    while (helpers.size() + 1 < std::min(threads, count)) helpers.emplace_back(drain, false);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads do it all.
  }
  drain(true);
}

}  // namespace irtool
