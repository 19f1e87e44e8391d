// Results go to Python as the keywords of its dataclasses, with None for NaN.
#include "limbwise/measures/mobility/gait.hpp"

#include "limbwise/measures/mobility/jumps.hpp"
#include "limbwise/measures/mobility/seat.hpp"
#include "measures/bindings/fields.hpp"

namespace limbwise::mobility {

using namespace bindings;

namespace {

using bindings::known;

py::tuple known(const Sides& sides) { return py::make_tuple(known(sides[0]), known(sides[1])); }

/// As a tuple in the order of its fields, since there are many.
py::tuple fields(const Step& step) {
  return py::make_tuple(step.side ? "right" : "left", known(step.toe_off), step.heel_strike,
                        known(step.duration), known(step.length), step.inferred,
                        known(step.contact_time), known(step.flight_time), known(step.overstride),
                        known(step.foot_angle));
}

py::dict fields(const Walk& walk) {
  py::list steps;
  for (const Step& step : walk.steps) steps.append(fields(step));
  const auto mean = [&](double Step::* figure) { return known(walk.mean(figure)); };
  return py::dict(
      "start"_a = walk.start, "end"_a = walk.end, "running"_a = walk.running, "steps"_a = steps,
      "cadence"_a = walk.cadence(), "speed"_a = known(walk.speed()),
      "step_length"_a = mean(&Step::length), "step_lengths"_a = known(walk.sides(&Step::length)),
      "step_times"_a = known(walk.sides(&Step::duration)),
      "stance_shares"_a = known(walk.stance_shares()), "inferred"_a = walk.inferred,
      "contact_time"_a = mean(&Step::contact_time), "flight_time"_a = mean(&Step::flight_time),
      "overstride"_a = mean(&Step::overstride), "foot_angle"_a = mean(&Step::foot_angle));
}

py::dict fields(const Jump& jump) {
  return py::dict("take_off"_a = jump.take_off, "landing"_a = jump.landing,
                  "flight_time"_a = jump.landing - jump.take_off, "height"_a = jump.height(),
                  "distance"_a = known(jump.distance), "inferred"_a = jump.inferred,
                  "start"_a = known(jump.start), "lowest"_a = jump.lowest,
                  "dip"_a = known(jump.dip), "drop"_a = known(jump.drop));
}

py::dict fields(const SitToStand& rise) {
  return py::dict("start"_a = rise.start, "end"_a = rise.end, "duration"_a = rise.end - rise.start,
                  "rise"_a = rise.rise, "inferred"_a = rise.inferred, "seat_off"_a = rise.seat_off,
                  "rest"_a = known(rise.rest));
}

py::tuple fields(const UpAndGo& found) {
  return py::make_tuple(found.marks, found.distance, found.miss, found.inferred);
}

py::list listed(auto find) {
  py::list all;
  for (const auto& one : without_gil(find)) all.append(fields(one));
  return all;
}

/// A getter of a member's own memory, which may be read but not written.
template <class T, class Value>
auto shown(std::vector<Value> Signals::* member, Shape row_shape = {}) {
  return [=](const Signals& signals) {
    Shape shape = row_shape;
    shape.insert(shape.begin(), signals.size());
    py::array_t<T> array(shape, reinterpret_cast<const T*>((signals.*member).data()),
                         py::cast(&signals, py::return_value_policy::reference));
    array.attr("setflags")(false);
    return array;
  };
}

Signals signals_of(const HeldMotion& motion, const std::optional<Array<bool>>& seen,
                   const Array<double>& cuts) {
  const auto flags = seen_of(seen, kAny);
  const std::vector<double> shots = timestamps(cuts);
  return without_gil([&] { return Signals(motion.view(), flags, shots); });
}

}  // namespace

void bind_gait(py::module_ module) {
  module.attr("RATE") = kRate;
  py::class_<Signals>(module, "Signals")
      .def(py::init(&signals_of))
      .def_property_readonly("times", shown<double>(&Signals::times))
      .def_property_readonly("frames", shown<Row>(&Signals::frames))
      .def_property_readonly("joints", shown<double>(&Signals::poses, {body::kJoints, 3}))
      .def_property_readonly("seen", shown<bool>(&Signals::seen, {body::kJoints}))
      .def_property_readonly("pelvis", shown<double>(&Signals::pelvis, {3}))
      .def_property_readonly("ahead", shown<double>(&Signals::ahead, {3}))
      .def_property_readonly("step", [](const Signals& signals) { return signals.step; })
      .def_property_readonly("leg", [](const Signals& signals) { return signals.leg; })
      .def("inferred",
           [](const Signals& signals, Row first, Row last, const std::vector<int>& joints) {
             return signals.inferred(first, last, joints);
           })
      .def("walks",
           [](const Signals& signals, bool fixed_camera) {
             return listed([&] { return find_walks(signals, fixed_camera); });
           })
      .def("jumps",
           [](const Signals& signals, const Array<bool>& stepping) {
             const auto flags = rows<bool>(stepping, "stepping", {signals.size()});
             return listed([&] { return find_jumps(signals, flags); });
           })
      .def("sit_to_stands",
           [](const Signals& signals, bool has_seat) {
             return listed([&] { return find_sit_to_stands(signals, has_seat); });
           })
      .def("up_and_gos", [](const Signals& signals, bool has_seat) {
        return listed([&] { return find_up_and_gos(signals, has_seat); });
      });
}

}  // namespace limbwise::mobility
