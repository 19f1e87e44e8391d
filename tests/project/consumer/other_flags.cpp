// A program that is built with other flags than the library, and uses Eigen itself. Matrices pass
// both ways, and the linker takes this file's copies of the templates that both of them use.
#include <Eigen/Cholesky>
#include <cstdio>
#include <limbwise/fuzzy/drfnn.hpp>

int main() {
  using namespace limbwise::fuzzy;
  const Table inputs = Table::Random(400, 3);
  const Table targets = (2 * inputs.col(0) + inputs.col(1)).array().sin();

  Drfnn learner(3, 1, LearnerOptions{10, 400, Loss::kSquared});
  learner.fit(inputs, targets, true);
  Network network = learner.network();
  network.rules.centres = Matrix(network.rules.centres * 1.0);
  const double fuzzy = (network.predict(inputs) - targets).norm();

  const Matrix x = inputs, y = targets, gram = x.transpose() * x;
  const double linear = (x * gram.llt().solve(x.transpose() * y) - y).norm();
  std::printf("error of the network %g, of a plane %g\n", fuzzy, linear);
  return fuzzy < linear / 10 ? 0 : 1;
}
