#include <pybind11/eigen.h>

#include "limbwise/fuzzy/descent.hpp"
#include "limbwise/fuzzy/drfnn.hpp"
#include "limbwise/fuzzy/levenberg_marquardt.hpp"
#include "limbwise/fuzzy/pruning.hpp"
#include "limbwise/fuzzy/redundancy.hpp"
#include "limbwise/fuzzy/sofnn.hpp"
#include "limbwise/fuzzy/teacher.hpp"
#include "support/bindings/options.hpp"

namespace limbwise::fuzzy {

using namespace bindings;

namespace {

using Numbers = Array<double>;
constexpr py::ssize_t kMilestone = sizeof(Milestone) / sizeof(double);

Eigen::Map<const Table> table(const Numbers& array, const char* name, py::ssize_t height = kAny,
                              py::ssize_t width = kAny) {
  const double* data = rows<double>(array, name, {height, width}).data();
  return {data, array.shape(0), array.shape(1)};
}

Loss loss_of(bool classes) { return classes ? Loss::kCrossEntropy : Loss::kSquared; }

Ablation ablation_of(const std::string& part) {
  constexpr std::array kParts = {"", "growth", "error reduction", "pruning"};
  const auto found = std::ranges::find(kParts, part);
  require(found != kParts.end(), "a network can do without growth, error reduction or pruning");
  return static_cast<Ablation>(found - kParts.begin());
}

Samples samples_of(const Numbers& inputs, const Numbers& targets) {
  const auto x = table(inputs, "inputs"), y = table(targets, "targets", x.rows());
  require(x.size() > 0 && y.size() > 0, "there are no samples");
  for (const auto& values : {x, y})
    require((values.array().abs() <= 1e6).all(), "samples must be standardised");
  return {x, y};
}

/// A factorisation with what it was made from.
struct Factorisation {
  Rules rules;
  Samples samples;
  OrthogonalLeastSquares fit{rules, samples, Ridge{}};
};

Samples samples_for(const Rules& rules, const Numbers& inputs, const Numbers& targets) {
  Matrix x = table(inputs, "inputs", kAny, rules.inputs());
  Matrix y = table(targets, "targets", x.rows(), rules.outputs());
  return {std::move(x), std::move(y)};
}

using SharedLearner = Shared<std::unique_ptr<Learner>>;

void bind_network(py::module_& module) {
  py::class_<Network>(module, "Network")
      .def(py::init([](const Matrix& centres, const Matrix& widths, const Matrix& weights,
                       const Vector& input_means, const Vector& input_scales,
                       const Vector& output_means, const Vector& output_scales,
                       const Matrix& extremes, bool classes) {
             Network network{{input_means, input_scales},
                             {output_means, output_scales},
                             {centres.transpose(), widths.transpose(), weights},
                             loss_of(classes),
                             extremes};
             network.check();
             return network;
           }),
           "centres"_a, "widths"_a, "weights"_a, "input_means"_a, "input_scales"_a,
           "output_means"_a, "output_scales"_a, "extremes"_a, "classes"_a)
      .def("arrays",
           [](const Network& n) {
             return py::dict("centres"_a = Table(n.rules.centres.transpose()),
                             "widths"_a = Table(n.rules.widths.transpose()),
                             "weights"_a = Table(n.rules.weights), "input_means"_a = n.input.means,
                             "input_scales"_a = n.input.scales, "output_means"_a = n.output.means,
                             "output_scales"_a = n.output.scales, "extremes"_a = Table(n.extremes),
                             "classes"_a = n.loss == Loss::kCrossEntropy);
           })
      .def_property_readonly("rule_count", [](const Network& n) { return n.rules.count(); })
      .def("predict",
           [](const Network& network, const Numbers& inputs) {
             const auto x = table(inputs, "X", kAny, network.rules.inputs());
             return without_gil([&] { return network.predict(x); });
           })
      .def("shares", [](const Network& network, const Numbers& inputs) {
        const auto x = table(inputs, "X", kAny, network.rules.inputs());
        return without_gil([&] { return network.shares(x); });
      });
}

void bind_learner(py::module_& module) {
  py::class_<SharedLearner>(module, "Learner")
      .def(py::init([](Index inputs, Index outputs, Index max_rules, Index memory, bool classes,
                       bool sofnn, bool readable, double tolerance, const std::string& without) {
             const LearnerOptions options{max_rules, memory, loss_of(classes), readable, tolerance};
             if (sofnn) return new SharedLearner(std::make_unique<Sofnn>(inputs, outputs, options));
             return new SharedLearner(
                 std::make_unique<Drfnn>(inputs, outputs, options, ablation_of(without)));
           }),
           "inputs"_a, "outputs"_a, "max_rules"_a, "memory"_a, "classes"_a, "sofnn"_a,
           "readable"_a = true, "tolerance"_a = LearnerOptions{}.tolerance, "without"_a = "")
      .def("learn",
           [](SharedLearner& self, const Numbers& inputs, const Numbers& targets) {
             const auto x = table(inputs, "X"), y = table(targets, "y");
             self.with([&](auto& learner) { learner->learn(x, y); });
           })
      .def("fit",
           [](SharedLearner& self, const Numbers& inputs, const Numbers& targets, bool refined) {
             const auto x = table(inputs, "X"), y = table(targets, "y");
             self.with([&](auto& learner) { learner->fit(x, y, refined); });
           })
      .def("refine", [](SharedLearner& self) { self.with([](auto& l) { l->refine(); }); })
      .def("network",
           [](SharedLearner& self) { return self.with([](auto& l) { return l->network(); }); })
      .def("history",
           [](SharedLearner& self) {
             return to_array<double>(self.with([](auto& l) { return l->history(); }), {kMilestone});
           })
      .def("memory",
           [](SharedLearner& self) {
             return self.with([](auto& l) {
               const std::vector<Index> order = l->memory().oldest_first();
               return std::tuple(Table(l->memory().inputs()(order, Eigen::all)),
                                 Table(l->memory().targets()(order, Eigen::all)),
                                 std::pair(l->ridge().constant, l->ridge().slope),
                                 l->memory().seen());
             });
           })
      .def("resume", [](SharedLearner& self, const Network& network, const Numbers& history,
                        const Numbers& inputs, const Numbers& targets,
                        std::pair<double, double> ridge, std::int64_t seen) {
        const auto x = table(inputs, "memory"), y = table(targets, "memory");
        const auto past = rows<Milestone>(history, "history", {kAny, kMilestone});
        self.with([&](auto& learner) {
          learner->resume(network, x, y, {ridge.first, ridge.second}, seen,
                          {past.begin(), past.end()});
        });
      });
}

/// For tests and benchmarks. They take a network's rules as they are, in standard units.
void bind_parts(py::module_& module) {
  module.def("disturbances",
             [](const Network& n, double noise) { return disturbances(n.rules, noise); });
  module.def("least_squares", [](const Network& n, const Numbers& inputs, const Numbers& targets) {
    const OrthogonalLeastSquares fit(n.rules, samples_for(n.rules, inputs, targets), Ridge{});
    Matrix weights;
    fit.solve(weights);
    const auto reductions = fit.reductions();
    return std::tuple(weights, fit.residual(), reductions.of_rules, reductions.of_terms);
  });
  module.def("normal_equations",
             [](const Network& n, const Numbers& inputs, const Numbers& targets) {
               const auto sums = normal_equations(n.rules, samples_for(n.rules, inputs, targets));
               return std::tuple(sums.hessian, sums.descent);
             });
  module.def("loss_gradient", [](const Network& n, const Numbers& inputs, const Numbers& targets) {
    const Samples samples = samples_for(n.rules, inputs, targets);
    Vector sum = Vector::Zero(n.rules.parameters().size());
    EbfLayer layer;
    layer.sweep(n.rules, samples.inputs, [&](Index first, Index count) {
      sum += loss_gradient(n.rules, layer, samples.targets.middleRows(first, count),
                           samples.weights.head(count), n.loss);
    });
    return sum;
  });
  py::class_<Factorisation>(module, "Factorisation")
      .def(py::init([](const Network& n, const Numbers& inputs, const Numbers& targets) {
        Factorisation made{n.rules, samples_for(n.rules, inputs, targets)};
        made.fit.solve(made.rules.weights);
        return made;
      }))
      .def("reductions_of", [](const Factorisation& self, const Network& candidates) {
        require(candidates.rules.inputs() == self.rules.inputs(),
                "the candidates have other inputs");
        return self.fit.reductions_of(candidates.rules, self.rules, self.samples, Ridge{});
      });
  module.def("anchor_equations", [](const Network& n, const Numbers& inputs,
                                    const Numbers& targets) {
    const Samples samples = samples_of(inputs, targets);
    require(samples.inputs.cols() == n.rules.inputs(), "the network has another number of inputs");
    const Anchors anchors(n.rules, samples.inputs, 1);
    const Index size = n.rules.parameters().size();
    NormalEquations sums{Matrix::Zero(size, size), Vector::Zero(size)};
    add_anchors(n.rules, anchors, sums);
    return std::tuple(sums.hessian, sums.descent,
                      anchor_gradient(n.rules, anchors, Loss::kSquared));
  });
  module.def("independence", [](const Numbers& inputs, const Numbers& targets, double noise) {
    return independence(samples_of(inputs, targets), noise, 2048);
  });
  module.def("evidence_gradient",
             [](const Numbers& inputs, const Numbers& targets, const Vector& logs) {
               const Samples samples = samples_of(inputs, targets);
               require(logs.size() == samples.inputs.cols() + 2 && (logs.array().abs() <= 10).all(),
                       "expected a logarithm for each input, the plane and the noise");
               return Covariance{logs}.evidence_gradient(samples);
             });
}

}  // namespace

void bind_fuzzy(py::module_ module) {
  module.attr("OPTIONS") = option_table<LearnerOptions>();
  bind_network(module);
  bind_learner(module);
  bind_parts(module);
}

}  // namespace limbwise::fuzzy
