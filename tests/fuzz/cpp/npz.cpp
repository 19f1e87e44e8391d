#include "../../cpp/stepping_figure.hpp"
#include "harness.hpp"
#include "limbwise/storage/models.hpp"

void read(std::string_view bytes) {
  const storage::Archive archive{std::string(bytes)};
  const std::vector<std::string> format = archive.texts("format");
  if (format == std::vector<std::string>{"limbwise-motion"}) {
    const storage::Motion motion = storage::motion(archive);
    expect(motion.poses.size() == motion.times.size(), "the poses do not fit the times");
  } else if (format == std::vector<std::string>{"limbwise-form"}) {
    const std::vector poses{figure::pose_at(0), figure::pose_at(0.3)};
    const double score = storage::form_model(archive).score(poses).score;
    expect(score >= 0 && score <= 1 + 1e-9, "a score is not from 0 to 1");
  } else {
    const fuzzy::Network network = storage::fuzzy_network(archive);
    const fuzzy::Table samples = fuzzy::Table::Identity(2, network.rules.inputs());
    expect(network.predict(samples).allFinite(), "an answer is not finite");
  }
}
