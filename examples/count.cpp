// Counts repetitions in a stream of 2D keypoints:  count < squat.txt
//
// The first line holds the picture's width and height, and the keypoints' names. Each later line
// holds a time in seconds, then x and y of each keypoint in pixels, or nan where it is unseen.
#include <iostream>
#include <iterator>
#include <limbwise/lift/live.hpp>
#include <limbwise/measures/counter.hpp>
#include <limbwise/runtime/errors.hpp>
#include <limbwise/storage/models.hpp>
#include <sstream>

using namespace limbwise;

std::vector<std::string> words_of_next_line() {
  std::string line;
  std::getline(std::cin >> std::ws, line);
  std::istringstream words(line);
  return {std::istream_iterator<std::string>(words), {}};
}

int main() try {
  const std::filesystem::path data = LIMBWISE_DATA;
  const lift::Network network(storage::read_file(data / "lifter.bin"));
  const measures::Catalogue catalogue =
      storage::catalogue(storage::Archive(storage::read_file(data / "exercises.npz")));

  const std::vector<std::string> header = words_of_next_line();
  require(header.size() > 2, "the first line must give the width, the height and the names");
  const lift::KeypointMap keypoints{std::span(header).subspan(2)};
  lift::Options options;
  options.image_size = {std::stod(header[0]), std::stod(header[1])};
  options.from_detector = keypoints.has_landmarks();
  lift::LiveLifter lifter(network, keypoints, options);
  measures::Counter counter(catalogue);

  int count = 0;
  for (auto words = words_of_next_line(); !words.empty(); words = words_of_next_line()) {
    require(words.size() == 1 + 2 * keypoints.size(), "a line has too few or too many numbers");
    std::vector<double> row;
    for (const std::string& word : words) row.push_back(std::stod(word));

    const lift::LivePose* pose = lifter.push(row[0], &row[1], nullptr);
    if (!pose) continue;  // Nobody is in view.
    measures::Seen seen;
    for (int j = 0; j < body::kJoints; ++j) seen[j] = pose->statuses[j] == lift::Status::kSeen;
    counter.push(pose->time, pose->pose, seen);
    if (const measures::Tally tally = counter.tally(); tally.count > count) {
      count = tally.count;
      std::cout << count << ' ' << catalogue.name(tally.exercise) << std::endl;
    }
  }
} catch (const std::exception& error) {
  std::cerr << "count: " << error.what() << '\n';
  return 1;
}
