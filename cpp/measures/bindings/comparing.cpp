#include "body/bindings/poses.hpp"
#include "limbwise/measures/comparing/angles.hpp"
#include "measures/src/comparing/pairing.hpp"

namespace limbwise::comparing {

using namespace bindings;

namespace {

using Numbers = Array<double>;
/// The kind of cycle, what leads it, the side that works, and (cycle, 3) rows.
using SetParts = std::tuple<std::string, std::string, std::string, Numbers>;
/// Poses and angles.
using RecordingParts = std::pair<Numbers, Numbers>;
/// As `Reliability`.
using ReliabilityParts = std::tuple<Numbers, Array<std::uint8_t>, bool, double, body::FootSlopes,
                                    bool, std::vector<Numbers>>;

constexpr std::array<std::string_view, 3> kCycles = {"repetition", "stride", "whole"};
constexpr const char* kVerdicts[] = {"changed", "no clear change", "not seen", "not judged"};

Cycle cycle_named(std::string_view name) {
  const auto found = std::ranges::find(kCycles, name);
  require(found != kCycles.end(), "a cycle is a repetition, a stride or whole");
  return Cycle(found - kCycles.begin());
}

template <class Value>
AngleTable<const Value> table_of(const Array<Value>& values, const char* name) {
  return {rows<Value>(values, name, {kAngles, kAny})};
}

py::object to_table(std::vector<double>&& values) {
  const std::size_t count = values.size() / kAngles;
  return to_array<double>(std::move(values)).attr("reshape")(kAngles, count);
}

Recording recording_of(const RecordingParts& parts, const std::vector<SetParts>& sets = {}) {
  Recording recording{poses_of(parts.first), table_of(parts.second, "angles")};
  for (const auto& [cycle, lead, side, marks] : sets) {
    recording.sets.push_back(
        {{cycle_named(cycle), lead, side}, copied_rows<Marks>(marks, "cycles", {kAny, 3})});
  }
  return recording;
}

Reliability reliability_of(const ReliabilityParts& parts) {
  const auto& [margins, seen, captured, step, slopes, rigged, cameras] = parts;
  Reliability reliability{
      table_of(margins, "margins"), table_of(seen, "seen"), captured, step, slopes, rigged};
  for (const Numbers& places : cameras) {
    reliability.cameras.push_back(rows<Eigen::Vector3d>(places, "cameras", {kAny, 3}));
  }
  return reliability;
}

CycleRows cycle_rows_of(const Numbers& table) {
  const auto all = rows<double>(table, "rows", {kAny, kAny});
  CycleRows cycles;
  for (auto at = all.begin(); at != all.end(); at += table.shape(1)) {
    cycles.emplace_back(at, at + table.shape(1));
  }
  return cycles;
}

py::object to_python(const CycleRows& cycles) {
  std::vector<double> all;
  for (const auto& cycle : cycles) all.insert(all.end(), cycle.begin(), cycle.end());
  return to_array<double>(std::move(all)).attr("reshape")(cycles.size(), -1);
}

py::object to_python(const Change& change) {
  const auto [before, after, margin] = change;
  if (std::isnan(margin))
    return py::make_tuple(before, after, after - before, py::none(), py::none());
  return py::make_tuple(before, after, after - before, margin, change.exceeds());
}

py::object to_python(const Pairing& pairing) {
  const auto& [cycle, lead, side] = pairing.exercise;
  return py::make_tuple(kCycles[static_cast<int>(cycle)], side.empty() ? lead : side + "_" + lead,
                        py::make_tuple(to_python(pairing.rows[0]), to_python(pairing.rows[1])),
                        pairing.duration ? to_python(*pairing.duration) : py::none(),
                        pairing.likeness);
}

py::object to_python(const AngleChange& angle) {
  py::list figures;
  if (angle.verdict != Verdict::kNotSeen) {
    for (const Change& figure : angle.figures) figures.append(to_python(figure));
  }
  return py::make_tuple(kVerdicts[static_cast<int>(angle.verdict)], figures, angle.unseen,
                        angle.inferred, angle.between_planes);
}

py::object to_python(const SharedError& shared) {
  return py::make_tuple(shared.correlation, shared.view, shared.posture, shared.build);
}

py::object to_python(Aligned&& aligned) {
  const auto table = [](auto& values) { return to_table(std::move(values)); };
  return py::make_tuple(table(aligned.angles), table(aligned.margins), table(aligned.seen),
                        aligned.typical);
}

}  // namespace

void bind_comparing(py::module_ module) {
  module.def("change_of", [](const Numbers& before, const Numbers& after, double error) {
    return to_python(change_of(rows<double>(before, "before", {kAny}),
                               rows<double>(after, "after", {kAny}), error));
  });
  module.def("duration_change",
             [](const std::string& cycle, const Numbers& before, const Numbers& after) {
               const auto first = rows<double>(before, "before", {kAny});
               const auto second = rows<double>(after, "after", {kAny});
               return to_python(duration_change(cycle_named(cycle), first, second));
             });
  module.def("capture_margins", [](const Numbers& positions, double degrees) {
    return to_table(capture_margins(poses_of(positions), degrees));
  });
  module.def("align", [](const BeforeAndAfter<RecordingParts>& parts,
                         const BeforeAndAfter<std::vector<SetParts>>& sets) {
    const Recording before = recording_of(parts[0], sets[0]);
    const Recording after = recording_of(parts[1], sets[1]);
    const Alignment found = without_gil([&] { return align(before, after); });
    py::list pairings;
    for (const Pairing& pairing : found.pairings) pairings.append(to_python(pairing));
    return py::make_tuple(pairings, found.shares);
  });
  module.def("compare_angles", [](const BeforeAndAfter<RecordingParts>& parts,
                                  const BeforeAndAfter<ReliabilityParts>& trust,
                                  const std::string& cycle, const BeforeAndAfter<Numbers>& tables) {
    const BeforeAndAfter<Recording> recordings{recording_of(parts[0]), recording_of(parts[1])};
    const BeforeAndAfter<Reliability> both{reliability_of(trust[0]), reliability_of(trust[1])};
    const BeforeAndAfter<CycleRows> cycles{cycle_rows_of(tables[0]), cycle_rows_of(tables[1])};
    AngleChanges found =
        without_gil([&] { return compare_angles(recordings, both, cycle_named(cycle), cycles); });
    py::list angles;
    for (const AngleChange& angle : found.angles) angles.append(to_python(angle));
    return py::make_tuple(angles,
                          py::make_tuple(to_python(std::move(found.aligned[0])),
                                         to_python(std::move(found.aligned[1]))),
                          found.shared ? to_python(*found.shared) : py::none());
  });
}

}  // namespace limbwise::comparing
