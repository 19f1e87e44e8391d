#include "gestures/src/ridge.hpp"
#include "limbwise/gesture/similarity.hpp"
#include "limbwise/gesture/spotter.hpp"
#include "limbwise/gesture/training.hpp"
#include "limbwise/nn/muon.hpp"
#include "support/bindings/options.hpp"

namespace limbwise::gesture {

using namespace bindings;

namespace {

/// Times and positions.
using Frames = std::pair<Array<double>, Array<double>>;

/// Copies of frames, since the core checks times and positions and then trusts them.
class Clips {
 public:
  explicit Clips(std::span<const Frames> all) {
    copies_.reserve(all.size());
    for (const auto& [times, positions] : all) {
      const auto& [own_times, values] = copies_.emplace_back(
          timestamps(times),
          copied_rows<double>(positions, "positions", {times.size(), kAny, kAny}));
      views.push_back({own_times, values, static_cast<int>(positions.shape(1)),
                       static_cast<int>(positions.shape(2))});
    }
  }
  Clips(const Clips&) = delete;

  std::vector<Clip> views;

 private:
  std::vector<std::pair<std::vector<double>, std::vector<double>>> copies_;
};

Model train_model(const std::vector<Frames>& frames, const std::vector<int>& labels,
                  const py::dict& values, const std::vector<int>& twins,
                  const std::vector<int>& groups, const py::object& progress) {
  TrainOptions options = options_from<TrainOptions>(values);
  options.twins = twins, options.groups = groups;
  const Clips clips(frames);
  if (!progress.is_none()) {
    options.progress = [&](int done, int total) { with_gil([&] { progress(done, total); }); };
  }
  return without_gil([&] { return train(clips.views, labels, options); });
}

py::tuple classify(const Model& model, const std::vector<Frames>& frames) {
  const Clips clips(frames);
  const auto verdicts = without_gil([&] { return model.classify(clips.views); });
  const py::ssize_t count = std::ssize(verdicts);
  py::array_t<double> probabilities(Shape{count, model.classes()}), familiarities(count);
  py::array_t<py::ssize_t> labels(count);
  py::array_t<bool> known(count);
  for (py::ssize_t i = 0; i < count; ++i) {
    std::ranges::copy(verdicts[i].probabilities, probabilities.mutable_data(i));
    labels.mutable_at(i) = verdicts[i].label;
    familiarities.mutable_at(i) = verdicts[i].familiarity;
    known.mutable_at(i) = verdicts[i].known;
  }
  return py::make_tuple(labels, probabilities, familiarities, known);
}

auto rows_of(const std::vector<Event>& events) {
  std::vector<std::tuple<int, double, double, float, double>> found;
  for (const auto& [label, when, confidence, reported] : events) {
    found.emplace_back(label, when.start, when.end, confidence, reported);
  }
  return found;
}

void bind_model(py::module_& module) {
  py::class_<Model>(module, "Model")
      .def(py::init([](const py::bytes& content) {
        return without_gil(
            [bytes = std::string_view(content)] { return Model::from_bytes(bytes); });
      }))
      .def("__reduce__",
           [](const Model& model) { return remade_from<Model>(py::bytes(model.bytes())); })
      .def("content", [](const Model& model) { return py::bytes(model.bytes()); })
      .def("classify", classify)
      .def_property_readonly("classes", [](const Model& model) { return model.classes(); })
      .def_property_readonly("joints", [](const Model& model) { return model.rig.clip_joints; })
      .def_property_readonly("axes", [](const Model& model) { return model.rig.axes; })
      .def_property_readonly("sources", [](const Model& model) { return model.rig.sources; })
      .def_property_readonly("parents", [](const Model& model) { return model.rig.parents; })
      .def_property_readonly("twins", [](const Model& model) { return model.rig.twins; })
      .def_property_readonly("spots", [](const Model& model) { return model.spots(); })
      .def_readonly("version", &Model::version)
      .def_readonly("least_familiarity", &Model::least_familiarity);
  py::class_<Shared<Spotter>>(module, "Spotter")
      .def(py::init([](const Model& model, float least_confidence,
                       std::optional<float> least_familiarity) {
             return new Shared<Spotter>(model, SpotOptions{least_confidence, least_familiarity});
           }),
           py::keep_alive<1, 2>())
      .def("push",
           [](Shared<Spotter>& self, const Frames& frames) {
             const Clips clips({&frames, 1});
             return rows_of(
                 self.with([&](Spotter& spotter) { return spotter.push(clips.views[0]); }));
           })
      .def("finish", [](Shared<Spotter>& self) {
        return rows_of(self.with([](Spotter& spotter) { return spotter.finish(); }));
      });
}

RowMatrix matrix_of(const Array<float>& array, const char* name, py::ssize_t height,
                    py::ssize_t width) {
  const auto values = rows<float>(array, name, {height, width});
  return RowMatrix::Map(values.data(), array.shape(0), array.shape(1));
}

/// The parts on their own, to be checked against NumPy.
void bind_parts(py::module_& module) {
  module.def("network_gradients", [](const Array<float>& inputs,
                                     const std::vector<std::array<int, 3>>& stages,
                                     const Array<float>& parameters, const Array<float>& targets) {
    const auto values = rows<float>(inputs, "inputs", {kAny, kAny, kAny});
    const auto wanted = rows<float>(targets, "targets", {inputs.shape(0), kAny});
    require(!values.empty(), "there are no inputs");
    const int count = inputs.shape(0), steps = inputs.shape(1), channels = inputs.shape(2);
    nn::ConvNetShape shape{steps, channels, static_cast<int>(targets.shape(1)), {}};
    for (const auto& [width, outputs, pool] : stages)
      shape.stages.push_back({width, outputs, pool});
    nn::ConvNet network(shape);
    std::vector<float> gradients(network.parameters().size());
    std::ranges::copy(rows<float>(parameters, "parameters", {std::ssize(gradients)}),
                      network.parameters().begin());
    nn::Sequences batch;
    batch.resize(count, steps, channels);
    for (int i = 0; i < count; ++i)
      std::copy_n(&values[i * steps * channels], steps * channels, batch[i][0]);
    nn::Pass pass;
    network.forward(batch, pass);
    const float loss = network.backward(batch, wanted, pass, gradients);
    return py::make_tuple(loss, to_array<float>(std::move(gradients)));
  });
  module.def("orthogonalise", [](const Array<float>& packed) {
    const auto given = rows<float>(packed, "packed", {kAny, kAny, nn::Dense::kGroup});
    require(!given.empty(), "there are no weights");
    std::vector<float> weights(given.begin(), given.end());
    const int outputs = packed.shape(0) * nn::Dense::kGroup;
    nn::orthogonalise({1, static_cast<int>(packed.shape(1)), outputs}, weights.data());
    return to_array<float>(std::move(weights));
  });
  module.def("structural_similarities", [](const Array<float>& features,
                                           const Array<float>& templates) {
    require(features.size() > 0, "there are no features");
    return structural_similarities(rows<float>(features, "features", {kAny}),
                                   rows<float>(templates, "templates", {kAny, features.size()}));
  });
  module.def(
      "fit_ridge", [](const Array<float>& samples, float shrinkage, const Array<float>& outputs) {
        const RowMatrix given = matrix_of(samples, "samples", kAny, kAny);
        require(given.size() > 0 && given.cols() % 16 == 0, "the columns must be a multiple of 16");
        const RowMatrix found =
            fit_ridge(given, shrinkage, matrix_of(outputs, "outputs", kAny, given.rows()));
        return std::vector(found.data(), found.data() + found.size());
      });
  module.def("warped_distance", [](const Array<float>& first, const Array<float>& second) {
    const Trajectory own = matrix_of(first, "first", kTrajectorySteps, kAny);
    return warped_distance(own, matrix_of(second, "second", kTrajectorySteps, own.cols()));
  });
  module.def("moving_extent", [](const Frames& frames) {
    const Clips clips({&frames, 1});
    check_clip(clips.views[0]);
    const Interval extent = moving_extent(clips.views[0]);
    return std::pair(extent.start, extent.end);
  });
}

}  // namespace

void bind_gestures(py::module_ module) {
  module.attr("OPTIONS") = option_table<TrainOptions>();
  module.attr("SPOT_OPTIONS") = option_table<SpotOptions>();
  module.attr("STEPS") = option_table<Steps>();
  module.attr("VERSION") = kModelVersion;
  module.def("train", train_model);
  bind_model(module);
  bind_parts(module);
}

}  // namespace limbwise::gesture
