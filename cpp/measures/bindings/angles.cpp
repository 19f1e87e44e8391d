// What is read from the angle curves. Results are tuples in the order of Python's dataclasses.
#include <pybind11/eigen.h>

#include "limbwise/measures/mobility/gait.hpp"
#include "limbwise/measures/sets.hpp"
#include "limbwise/measures/symmetry.hpp"
#include "measures/bindings/fields.hpp"

namespace limbwise::mobility {

using namespace bindings;

namespace {

using measures::Catalogue;
using measures::Stretch;

/// `_core.measures.Angles`. Python keeps the signals and the motion alive for it.
struct HeldAngles {
  HeldAngles(const Signals& signals, const HeldMotion& held, const body::FootSlopes& slopes,
             std::optional<Array<double>> link_spreads, const Eigen::Vector3d& camera, bool lifted)
      : motion(held.view()), spreads(std::move(link_spreads)), is_lifted(lifted), curves([&] {
          Uncertainty uncertainty{motion.poses, {}, camera};
          if (spreads) {
            uncertainty.spreads = rows<body::LinkSpreads>(
                *spreads, "link_spreads", {std::ssize(motion.poses), body::kLinkCount, 2});
          }
          return without_gil([&] { return AngleCurves(signals, slopes, uncertainty); });
        }()) {}

  body::MotionView motion;
  std::optional<Array<double>> spreads;
  bool is_lifted;
  AngleCurves curves;
};

py::tuple tuple_of(const CyclePoints& points) {
  py::tuple values(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    PyTuple_SET_ITEM(values.ptr(), i, py::float_(points[i]).release().ptr());
  }
  return values;
}

/// For each curve that has a whole stride: its number, mean, spread and strides.
py::list cycles_of(const HeldAngles& angles, const std::vector<int>& chosen,
                   const Array<double>& heel_strikes) {
  const std::vector<double> strikes = timestamps(heel_strikes);
  py::list found;
  for (const int angle : chosen) {
    require(angle >= 0 && angle < kAngles, "there is no such angle");
    const AngleCycle cycle = angle_cycle(angles.curves.signals(), angles.curves[angle], strikes);
    if (cycle.strides == 0) continue;
    const py::object spread = cycle.strides > 1 ? py::object(tuple_of(cycle.spread)) : py::none();
    found.append(py::make_tuple(angle, tuple_of(cycle.mean), spread, cycle.strides));
  }
  return found;
}

py::tuple fields(const measures::Moment& moment) {
  return py::make_tuple(moment.time, moment.angle, known(moment.margin));
}

/// Its angle, start and end, and each repetition with its moments and its sides apart.
py::tuple fields(const measures::SetFigures& set, std::span<const py::str> names) {
  py::list repetitions;
  for (const measures::RepetitionFigures& one : set.repetitions) {
    py::dict ranges;
    for (int k = 0; k < kAngles; ++k) {
      if (!std::isnan(one.ranges[k])) ranges[names[k]] = one.ranges[k];
    }
    const bool has_margin = !std::isnan(one.most.margin + one.least.margin);
    const py::object side = one.side == measures::kNoSide
                                ? py::object(py::none())
                                : py::object(py::str(one.side ? "right" : "left"));
    py::dict sides;
    for (int k = 0; k < 2; ++k) {
      if (const auto& own = one.sides[k])
        sides[k ? "right" : "left"] =
            py::make_tuple(fields(own->most), fields(own->least), own->inferred);
    }
    repetitions.append(py::make_tuple(
        py::make_tuple(one.start, one.turn.time, one.end, one.end - one.start, side, one.turn.angle,
                       one.most.angle - one.least.angle,
                       known(has_margin ? std::max(one.most.margin, one.least.margin) : NAN),
                       known(one.depth), ranges, one.is_cut_off, one.inferred),
        fields(one.most), fields(one.least), sides));
  }
  return py::make_tuple(set.exercise, set.start, set.end, set.angle.name, repetitions);
}

py::list fields(const std::vector<measures::Symmetry>& entries, const char* during) {
  py::list all;
  for (const auto& [start, end, angle, left, right, margin, inferred] : entries) {
    const double difference = left - right;
    all.append(py::make_tuple(start, end, during, angle, left, right, difference,
                              200 * difference / (left + right), known(margin),
                              std::abs(difference) > margin, inferred));
  }
  return all;
}

/// A row of `flights` is a take-off and a landing, and one of `rises` a start, an end and a height.
py::tuple sets_of(const HeldAngles& angles, const Catalogue& catalogue,
                  const std::optional<Array<bool>>& seen, const Array<double>& walks,
                  const Array<double>& flights, const Array<double>& rises,
                  const Array<double>& cuts) {
  const auto flags = seen_of(seen, angles.motion.poses.size());
  const auto stretches = finite_rows<Stretch>(walks, "walks", {kAny, 2});
  const auto shots = finite_rows<double>(cuts, "cuts", {kAny});
  std::vector<Jump> jumps;
  for (const auto& [take_off, landing] : finite_rows<Stretch>(flights, "flights", {kAny, 2})) {
    jumps.push_back({take_off, landing, NAN});
  }
  std::vector<SitToStand> stands;
  for (const auto& [start, end, rise] :
       finite_rows<std::array<double, 3>>(rises, "rises", {kAny, 3})) {
    stands.push_back({start, NAN, end, rise, NAN, false});
  }
  measures::Counted counted;
  std::vector<measures::SetFigures> described;
  const auto symmetry = without_gil([&] {
    counted = measures::find_sets(catalogue, angles.motion, flags, angles.curves.signals(),
                                  {stretches, jumps, stands, shots});
    for (const auto& set : counted.sets) {
      described.push_back(describe(set, catalogue, angles.curves));
      if (described.back().repetitions.empty()) described.pop_back();
    }
    return symmetry_of_sets(angles.curves, described, angles.is_lifted);
  });
  std::vector<py::str> names;
  for (int k = 0; k < kAngles; ++k) names.emplace_back(angle_name(k));
  py::list sets, holds;
  for (const measures::SetFigures& set : described) sets.append(fields(set, names));
  for (const measures::Hold& hold : counted.holds) {
    holds.append(
        py::make_tuple(hold.exercise, hold.start, hold.end, hold.is_mirrored, hold.is_cut_off));
  }
  return py::make_tuple(sets, holds, fields(symmetry, "repetitions"));
}

/// Of the set with most repetitions: its leading angle, and its shape's values and weights.
py::object longest_set(const HeldAngles& angles, const Catalogue& catalogue,
                       const std::optional<Array<bool>>& seen, const Array<double>& cuts) {
  const auto flags = seen_of(seen, angles.motion.poses.size());
  const auto shots = finite_rows<double>(cuts, "cuts", {kAny});
  const auto sets = without_gil([&] {
    return measures::find_sets(catalogue, angles.motion, flags, angles.curves.signals(),
                               {.cuts = shots})
        .sets;
  });
  if (sets.empty()) return py::none();
  const auto& set =
      *std::ranges::max_element(sets, {}, [](const auto& one) { return one.repetitions.size(); });
  return py::make_tuple(describe(set, catalogue, angles.curves).angle.name, set.shape.values(),
                        set.shape.weights());
}

}  // namespace

void bind_angles(py::module_ module) {
  module.attr("LEAST_RANGE") = measures::kLeastRange;
  module.attr("CAPTURE_MARGIN") = measures::kCaptureMargin;
  py::class_<HeldAngles>(module, "Angles")
      .def(py::init<const Signals&, const HeldMotion&, const body::FootSlopes&,
                    std::optional<Array<double>>, const Eigen::Vector3d&, bool>(),
           py::keep_alive<1, 2>(), py::keep_alive<1, 3>())
      .def_property_readonly("table",
                             [](const HeldAngles& angles) {
                               py::array_t<double> table(
                                   Shape{kAngles, angles.curves.signals().size()},
                                   angles.curves[0].data(),
                                   py::cast(&angles, py::return_value_policy::reference));
                               table.attr("setflags")(false);
                               return table;
                             })
      .def("margins",
           [](const HeldAngles& angles, const Array<Row>& chosen) {
             const auto own = copied_rows<Row>(chosen, "rows", {kAny});
             return to_array<double>(angles.curves.margins(own), {kAngles});
           })
      .def("cycles", &cycles_of)
      .def("sets", &sets_of)
      .def("longest_set", &longest_set)
      .def("symmetry_of_walk",
           [](const HeldAngles& angles, double start, double end, const Array<double>& strikes) {
             const auto times = timestamps(strikes);
             return fields(
                 measures::symmetry_of_walk(angles.curves, {start, end}, times, angles.is_lifted),
                 "walk");
           });
}

}  // namespace limbwise::mobility
