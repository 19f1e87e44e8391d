#include "body/bindings/poses.hpp"
#include "limbwise/search/warping_path.hpp"
#include "limbwise/search/watcher.hpp"
#include "support/bindings/options.hpp"

namespace limbwise::search {

using namespace bindings;

namespace {

/// Records cross to Python as rows of bytes.
template <class Record>
std::span<const Record> records(const Array<std::uint8_t>& bytes, const char* name) {
  return rows<Record>(bytes, name, {kAny, sizeof(Record)});
}

template <class Record>
py::array_t<std::uint8_t> to_bytes(std::vector<Record>&& values) {
  return to_array<std::uint8_t>(std::move(values), {sizeof(Record)});
}

using SeriesArrays = std::array<Array<std::uint8_t>, 3>;

SeriesView view_of(const SeriesArrays& series) {
  return {records<Step>(series[0], "steps"), records<Box>(series[1], "boxes"),
          records<PassageRecord>(series[2], "placements")};
}

using MatchRow = std::tuple<std::int64_t, double, double, double, bool, std::size_t, std::size_t>;

std::vector<MatchRow> as_rows(const std::vector<Match>& matches) {
  std::vector<MatchRow> found;
  for (const Match& m : matches) {
    found.emplace_back(m.clip, m.start, m.end, m.distance, m.mirrored, m.steps.first, m.steps.end);
  }
  return found;
}

void bind_queries(py::module_& module) {
  module.def(
      "encode",
      [](const Array<double>& times, const Array<double>& positions,
         const Array<double>& cut_times) {
        const auto cuts = copied_rows<double>(cut_times, "cuts", {kAny});
        Series series;
        with_motion(times, positions,
                    [&](auto&... motion) { series.append(describe(motion..., cuts), 0); });
        return py::make_tuple(to_bytes(std::move(series.steps)), to_bytes(std::move(series.boxes)),
                              to_bytes(std::move(series.passage_records)));
      },
      "times"_a, "positions"_a, "cuts"_a = py::tuple());

  py::class_<Query>(module, "Query")
      .def(py::init(
          [](const Array<double>& times, const Array<double>& positions, int parts, bool even) {
            const Weighting weighting = even ? Weighting::kEven : Weighting::kDistinctive;
            return with_motion(times, positions,
                               [&](auto&... all) { return Query(all..., parts, weighting); });
          }))
      .def("distance_if_still", [](const Query& query, const Array<std::uint8_t>& steps,
                                   bool mirror) {
        const auto stretch = records<Step>(steps, "steps");
        return without_gil([&] { return distance_if_still(sides_of(query, mirror), stretch); });
      });
}

void bind_searches(py::module_& module) {
  module.def("best_matches", [](const SeriesArrays& series, const Array<std::int64_t>& within,
                                const std::vector<Query>& queries, std::size_t count, bool mirror,
                                double max_distance) {
    const SeriesView view = view_of(series);
    const auto runs = copied_rows<body::Run>(within, "within", {kAny, 2});
    const SearchOptions options{count, mirror, max_distance, true, runs};
    const ReleasedGil released;
    std::vector<std::vector<MatchRow>> found;
    for (auto& matches : best_matches(view, queries, options)) found.push_back(as_rows(matches));
    return found;
  });

  module.def("nearest_poses", [](const SeriesArrays& series, const Array<std::int64_t>& within,
                                 const Array<double>& positions, std::size_t count, int parts) {
    const SeriesView view = view_of(series);
    const auto poses = poses_of(positions);
    const auto runs = copied_rows<body::Run>(within, "within", {kAny, 2});
    const SearchOptions options{count, false, INFINITY, false, runs};
    std::vector<std::array<double, 5>> table;
    without_gil([&] {
      const auto found = nearest_poses(view, poses, parts, options);
      for (std::size_t frame = 0; frame < found.size(); ++frame) {
        double rank = 0;
        for (const Match& m : found[frame]) {
          table.push_back({double(frame), rank++, double(m.clip), m.start, m.distance});
        }
      }
    });
    return to_array<double>(std::move(table), {5});
  });
}

void bind_watcher(py::module_& module) {
  py::class_<Shared<Watcher>>(module, "Watcher")
      .def(py::init([](const std::vector<Query>& movements, const std::vector<std::int64_t>& labels,
                       double max_distance, bool mirror, double patience) {
        return new Shared<Watcher>(movements, labels, WatchOptions{max_distance, mirror, patience});
      }))
      .def("push",
           [](Shared<Watcher>& self, double time, const Array<double>& positions) {
             const auto pose = rows<body::Pose>(positions, "positions", {body::kJoints, 3});
             return self.with(
                 [&](Watcher& watcher) { return as_rows(watcher.push(time, pose[0])); });
           })
      .def("finish", [](Shared<Watcher>& self) {
        return self.with([](Watcher& watcher) { return as_rows(watcher.finish()); });
      });
}

}  // namespace

void bind_search(py::module_ module) {
  module.attr("OPTIONS") = option_table<WatchOptions>();
  module.attr("RATE") = kRate;
  module.attr("FEATURE_VERSION") = kFeatureVersion;
  module.attr("BETTER_THAN_STILL") = kBetterThanStill;
  module.attr("RIVAL_OVERLAP") = kSuppressionOverlap;
  bind_queries(module);
  bind_searches(module);
  bind_watcher(module);
  module.attr("PAUSE_COST") = kPauseCost;
  module.def("warping_path",
             [](const Array<double>& first, const Array<double>& second, bool within) {
               const auto a = copied_rows<double>(first, "a", {kAny, kAny});
               const auto dimensions = first.shape(1);
               const auto b = copied_rows<double>(second, "b", {kAny, dimensions});
               return to_array<std::ptrdiff_t>(
                   without_gil([&] { return warping_path(a, b, dimensions, within); }), {2});
             });
}

}  // namespace limbwise::search
