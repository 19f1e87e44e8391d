#include "limbwise/search/subsequence_dtw.hpp"

#include <bit>
#include <deque>
#include <numeric>

#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"
#include "limbwise/runtime/threads.hpp"
#include "search/src/top_matches.hpp"
#include "search/src/window.hpp"

namespace limbwise::search {
namespace {

constexpr std::size_t kUsualWindow = 2048;  // Steps; their boxes stay in the nearest cache.
constexpr std::size_t kMinWindow = 256, kWindowsWanted = 16;
constexpr std::size_t kQueriesInTask = 128;     // They share the reading of a window.
constexpr std::size_t kWorkForThread = 500000;  // Rows times steps that repay starting one.
constexpr std::size_t kRowsBetweenCheckpoints = 200;

/// A window finds the ends from `first` on. It begins earlier, where their alignments may.
struct Piece {
  body::Run steps;
  std::size_t first;
};

/// The steps in a window, before its lead: whole cells, and enough of them that the lead is a small
/// share, unless the table gets huge. Nothing is pruned until the first window is done, so a small
/// library gets small ones.
std::size_t window_size(std::size_t steps, std::size_t rows) {
  const std::size_t cell = TopMatches::cell_size(rows);
  const std::size_t usual =
      std::clamp(std::bit_floor(steps / kWindowsWanted), kMinWindow, kUsualWindow);
  return std::max(cell, std::clamp(4 * cell, usual, 8 * kUsualWindow));
}

/// How far before a step the alignments that end there or later may begin.
std::size_t lead_in(const SeriesView& series, std::size_t step, std::size_t rows) {
  const auto after = std::ranges::upper_bound(series.passage_records, std::int64_t(step), {},
                                              &PassageRecord::first);
  const std::size_t since = after == series.passage_records.begin() ? step : step - after[-1].first;
  return (std::min(2 * (rows - 1), since) + kBlock - 1) / kBlock * kBlock;
}

std::vector<Piece> split(const SeriesView& series, std::span<const body::Run> runs,
                         std::size_t rows) {
  const std::size_t steps = series.steps.size(), whole = window_size(steps, rows);
  std::vector<Piece> pieces;
  std::size_t reached = 0;
  for (const body::Run& run : runs) {
    require(reached <= run.first && run.first <= run.end && run.end <= steps &&
                run.first % kBlock == 0 && run.end % kBlock == 0,
            "the steps to search are not ordered runs of whole passages");
    for (std::size_t at = run.first; at < run.end; at += whole) {
      const std::size_t lead = std::min(lead_in(series, at, rows), at - run.first);
      pieces.push_back({{at - lead, std::min(at + whole, run.end)}, at});
    }
    reached = run.end;
  }
  return pieces;
}

/// Multiples of this visit all pieces in a scattered order, so that good matches turn up early
/// and tighten the limit however the library is sorted.
std::size_t scattering_stride(std::size_t count) {
  std::size_t stride = 0.618 * count + 1;
  while (std::gcd(stride, count) != 1) ++stride;
  return stride;
}

struct QuerySearch {
  QuerySearch(const SeriesView& series, const Query& query, const SearchOptions& options)
      : top(series, query, options) {
    sides.emplace_back(query);
    if (options.mirror) sides.emplace_back(query.mirrored());
  }

  void search_in(Window& window, const Piece& piece, std::vector<BlockEnds>& found) {
    found.clear();
    window.align(sides[0], top.limit(), found);
    const std::size_t mirrored = found.size();
    if (sides.size() > 1) window.align(sides[1], top.limit(), found);
    if (!found.empty()) top.offer(found, mirrored, piece.steps.first, piece.first);
  }

  std::vector<PackedQuery> sides;
  TopMatches top;
};

}  // namespace

std::vector<std::vector<Match>> best_matches(const SeriesView& series,
                                             std::span<const Query> queries,
                                             const SearchOptions& options) {
  require(series.steps.size() == series.boxes.size() * kBlock, "each block needs one box");
  require(options.count > 0 && options.count <= INT32_MAX, "the count must be from 1 to 2^31 - 1");
  require(options.max_distance >= 0, "the greatest distance must not be negative");
  std::deque<QuerySearch> searches;
  std::size_t most_rows = 1, all_rows = 0, most_steps = 0, all_steps = 0;
  for (const Query& query : queries) {
    searches.emplace_back(series, query, options);
    most_rows = std::max(most_rows, query.rows().size());
    all_rows += query.rows().size();
  }
  const body::Run everything{0, series.steps.size()};
  const std::vector<Piece> pieces =
      split(series, options.within.value_or(std::span(&everything, 1)), most_rows);
  for (const Piece& piece : pieces) {
    most_steps = std::max(most_steps, piece.steps.size());
    all_steps += piece.steps.size();
  }

  const std::size_t stride = scattering_stride(pieces.size());
  const std::size_t tasks = (queries.size() + kQueriesInTask - 1) / kQueriesInTask * pieces.size();
  const std::size_t workers =
      std::min({std::size_t(runtime::threads()), tasks, 1 + all_rows * all_steps / kWorkForThread});
  std::atomic<std::size_t> next = 0;
  runtime::parallel_for(workers, [&](std::size_t) {
    Window window(most_steps / kBlock, most_rows);
    std::vector<BlockEnds> found;
    for (std::size_t task = next++; task < tasks; task = next++) {
      runtime::checkpoint();
      const Piece& piece = pieces[task % pieces.size() * stride % pieces.size()];
      window.move_to(series, piece.steps);
      const std::size_t first = task / pieces.size() * kQueriesInTask;
      for (std::size_t q = first; q < std::min(first + kQueriesInTask, queries.size()); ++q) {
        if (most_rows > kRowsBetweenCheckpoints) runtime::checkpoint();
        searches[q].search_in(window, piece, found);
      }
    }
  });

  std::vector<std::vector<Match>> matches;
  for (QuerySearch& query_search : searches) {
    runtime::checkpoint();
    matches.push_back(query_search.top.best());
  }
  return matches;
}

std::vector<std::vector<Match>> nearest_poses(const SeriesView& series,
                                              std::span<const body::Pose> poses, Parts parts,
                                              const SearchOptions& options) {
  std::vector<Query> queries;
  std::vector<std::size_t> frames;
  for (std::size_t frame = 0; frame < poses.size(); ++frame) {
    if (auto query = Query::of_pose(poses[frame], parts)) {
      queries.push_back(std::move(*query));
      frames.push_back(frame);
    }
  }
  auto found = best_matches(series, queries, options);
  std::vector<std::vector<Match>> matches(poses.size());
  for (std::size_t i = 0; i < frames.size(); ++i) matches[frames[i]] = std::move(found[i]);
  return matches;
}

}  // namespace limbwise::search
