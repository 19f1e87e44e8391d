// Motions in memory, searched by example.
#pragma once

#include <shared_mutex>

#include "limbwise/search/subsequence_dtw.hpp"

namespace limbwise::search {

/// Any number of threads may search and add at once.
class Library {
 public:
  /// Returns the clip's number, which counts from 0.
  std::int64_t add(body::Times times, std::span<const body::Pose> poses);

  /// See `best_matches`.
  std::vector<Match> search(const Query& query, const SearchOptions& options = {}) const;

 private:
  mutable std::shared_mutex mutex_;
  Series series_;
  std::int64_t clips_ = 0;
};

}  // namespace limbwise::search
