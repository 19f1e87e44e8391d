// Spotting known movements in a stream, as SPRING does (Sakurai et al. 2007): each movement's table
// of subsequence_dtw.hpp grows by a column a step, so a frame's cost is constant. Times must rise.
#pragma once

#include <mutex>

#include "limbwise/runtime/options.hpp"
#include "limbwise/search/subsequence_dtw.hpp"

namespace limbwise::search {

/// A movement must fit this much better than it fits the same stretch frozen in one pose.
inline constexpr double kBetterThanStill = 0.76;

/// Two stretches compete if they share this much of the shorter.
inline constexpr double kSuppressionOverlap = 0.3;

/// A match waits at most this many seconds for another movement that is under way, as when sitting
/// down may yet turn out to be a squat.
inline constexpr double kLongestWait = 2;

struct WatchOptions {
  double max_distance = 17;  ///< Degrees.
  bool mirror = true;
  double patience = 0.3;  ///< Seconds to wait for a better match before reporting one.

  static void fields(auto& self, auto visit) {
    visit("max_distance", self.max_distance, Range{0, 180});
    visit("mirror", self.mirror, Flag{});
    visit("patience", self.patience, Range{0, 60});
  }
};

/// A match's `clip` is the movement's label, and its times are the stream's. Once one is reported,
/// a competitor is reported too only if it has another label and is more convincing.
class Watcher {
 public:
  /// Styles of one movement share a label. All are compared with `Weighting::kEven`.
  Watcher(std::span<const Query> movements, std::span<const std::int64_t> labels,
          const WatchOptions& options = {});

  std::vector<Match> push(double time, const body::Pose& pose);
  /// Reports what was still waiting. The stream may go on afterwards.
  std::vector<Match> finish();

 private:
  struct Cell {
    float cost = kInfiniteCost;
    std::size_t start = 0;
  };
  /// A side's latest column and the two before it.
  using Columns = std::array<std::vector<Cell>, 3>;
  struct Movement {
    std::int64_t label;
    std::vector<Query> sides;
    std::vector<Columns> columns;
  };
  struct Candidate {
    Match match;
    double rank;  // Its distance as a share of the distance if still.
  };

  std::vector<Match> take(std::span<const LiveDescriber::TimedStep> timed_steps);
  Cell advance(const Query& side, Columns& columns) const;
  void consider(const Movement& movement, std::size_t side, Cell end);
  bool may_be_beaten(const Match& match) const;
  void report(bool everything, std::vector<Match>& matches);

  std::mutex mutex_;
  WatchOptions options_;
  LiveDescriber describer_;
  std::vector<Movement> movements_;
  std::size_t longest_match_ = 0, forgotten_ = 0;  // Steps.
  std::vector<Step> steps_;                        // Those after the forgotten ones.
  std::vector<double> times_;
  std::vector<Candidate> waiting_, reported_;
};

}  // namespace limbwise::search
