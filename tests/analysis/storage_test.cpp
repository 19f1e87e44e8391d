// Stored files from C++: the shipped ones open, and damaged ones are refused or unharmed.
#include <cstdio>
#include <fstream>
#include <random>

#include "limbwise/posture/scores.hpp"
#include "limbwise/runtime/errors.hpp"
#include "limbwise/storage/models.hpp"

namespace {

/// The file is sparse, so it takes no room.
bool refuses_over_2_gb() {
  const std::filesystem::path path = "too_large.npz";
  std::ofstream(path).close();
  std::filesystem::resize_file(path, (std::uintmax_t{2} << 30) + 1);
  std::string cause;
  try {
    limbwise::storage::read_file(path);
  } catch (const limbwise::InputError& error) {
    cause = error.what();
  }
  std::filesystem::remove(path);
  return cause.ends_with("is over 2 GB");
}

}  // namespace

int main(int argc, char** argv) {
  using namespace limbwise;
  using storage::Archive;
  if (argc != 2) return 2;
  const std::filesystem::path data = std::filesystem::path(argv[1]).parent_path();
  const fuzzy::Network model =
      storage::fuzzy_network(Archive(storage::read_file(data / "postures.npz")));
  const std::string bytes = storage::read_file(data / "movements" / "walk.npz");
  const storage::Motion walk = storage::motion(Archive(bytes));
  const double walking = posture::scores(model, walk.times, walk.poses).col(1).mean();

  std::mt19937 random(1);
  int refused = 0, changed = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    std::string damaged = bytes;
    // The zip directory is in the last few hundred bytes.
    const std::size_t place = bytes.size() - 1 - random() % (trial % 2 ? bytes.size() : 400);
    damaged[place] ^= static_cast<char>(1 + random() % 255);
    if (trial % 10 == 0) damaged.resize(place);
    try {
      const storage::Motion found = storage::motion(Archive(damaged));
      changed += found.times != walk.times || found.poses.back()(1, 8) != walk.poses.back()(1, 8);
    } catch (const InputError&) {
      ++refused;
    }
  }
  std::printf("walking %.2f; %d refused, %d changed\n", walking, refused, changed);
  return walking > 0.8 && refused > 500 && changed == 0 && refuses_over_2_gb() ? 0 : 1;
}
