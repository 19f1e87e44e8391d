#include "limbwise/search/library.hpp"

#include <mutex>

namespace limbwise::search {

std::int64_t Library::add(body::Times times, std::span<const body::Pose> poses) {
  const auto passages = describe(times, poses);
  const std::unique_lock lock(mutex_);
  series_.append(passages, clips_);
  return clips_++;
}

std::vector<Match> Library::search(const Query& query, const SearchOptions& options) const {
  const std::shared_lock lock(mutex_);
  return best_matches(series_.view(), {&query, 1}, options)[0];
}

}  // namespace limbwise::search
