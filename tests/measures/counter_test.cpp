// The counter from C++, on the shipped catalogue: a built-in squat, done five times.
#include "limbwise/measures/counter.hpp"

#include <cstdio>

#include "limbwise/storage/models.hpp"

int main(int argc, char** argv) {
  using namespace limbwise;
  if (argc != 2) return 2;
  const auto data = std::filesystem::path(argv[1]).parent_path();
  const auto open = [&](const char* name) {
    return storage::Archive(storage::read_file(data / name));
  };
  const measures::Catalogue catalogue = storage::catalogue(open("exercises.npz"));
  const storage::Motion squat = storage::motion(open("movements/squat.npz"));

  measures::Counter counter(catalogue);
  measures::Seen seen;
  seen.fill(true);
  int live = 0;
  bool went_down = false;
  for (std::size_t frame = 0; frame < 5 * squat.poses.size(); ++frame) {
    counter.push(frame / 30.0, squat.poses[frame % squat.poses.size()], seen);
    went_down |= counter.tally().count < live;
    live = counter.tally().count;
  }
  const auto sets = counter.finish().sets;
  std::printf("%d live, in %zu sets\n", live, sets.size());
  const bool is_right = sets.size() == 1 && sets[0].repetitions.size() == 5 &&
                        sets[0].exercise >= 0 &&
                        catalogue.exercises()[sets[0].exercise].name == "squat";
  return is_right && live == 5 && !went_down ? 0 : 1;
}
