// Lifts a stream of keypoints, scores its postures and form, and searches for it, with no Python.
//
//     stream [FOLDER OF MOTIONS [FORM MODEL]] < squat.txt
//
// The first line of the input holds the picture's width and height and the keypoints' names. Each
// later line holds a time, then x and y of each keypoint in pixels, or nan where it is unseen.
#include <algorithm>
#include <cstdio>
#include <iostream>
#include <limbwise/lift/live.hpp>
#include <limbwise/posture/scores.hpp>
#include <limbwise/runtime/errors.hpp>
#include <limbwise/search/library.hpp>
#include <limbwise/storage/models.hpp>
#include <sstream>

namespace {

using namespace limbwise;
namespace fs = std::filesystem;

const fs::path kData = LIMBWISE_DATA;

storage::Archive open(const fs::path& path) { return storage::Archive(storage::read_file(path)); }

/// Empty at the end of the input.
std::vector<std::string> words_of_next_line() {
  std::string line;
  std::getline(std::cin >> std::ws, line);
  std::istringstream stream(line);
  std::vector<std::string> words;
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

double number(const std::string& word) {
  char* end = nullptr;
  const double value = std::strtod(word.c_str(), &end);
  if (*end != 0) throw InputError("'" + word + "' is not a number");
  return value;
}

storage::Motion lift_stream() {
  const std::vector<std::string> header = words_of_next_line();
  require(header.size() > 2, "the first line must give the width, the height and the names");
  const lift::KeypointMap keypoints{std::span(header).subspan(2)};
  lift::Options options;
  options.image_size = {number(header[0]), number(header[1])};
  options.from_detector = keypoints.has_landmarks();
  const lift::Network network(storage::read_file(kData / "lifter.bin"));
  lift::LiveLifter lifter(network, keypoints, options);

  const std::size_t knee =
      std::ranges::find(body::kClinicalNames, "left_knee_flexion") - body::kClinicalNames.begin();
  storage::Motion motion;
  for (auto words = words_of_next_line(); !words.empty(); words = words_of_next_line()) {
    require(words.size() == 1 + 2 * keypoints.size(), "a line has too few or too many numbers");
    std::vector<double> values(words.size());
    std::ranges::transform(words, values.begin(), number);
    if (const lift::LivePose* found = lifter.push(values[0], &values[1], nullptr)) {
      std::printf("knee %.4f %.4f\n", found->time, found->angles[knee]);
      motion.times.push_back(found->time);
      motion.poses.push_back(found->pose);
    }
  }
  return motion;
}

/// Each posture's mean probability over the frames that show the trunk and legs.
void score_postures(const storage::Motion& motion) {
  const fuzzy::Network model = storage::fuzzy_network(open(kData / "postures.npz"));
  const fuzzy::Table scores = posture::scores(model, motion.times, motion.poses);
  for (Eigen::Index k = 0; k < scores.cols(); ++k) {
    const auto known = scores.col(k).array().isFinite();
    const double mean = known.select(scores.col(k), 0).sum() / known.count();
    std::printf("posture %s %.6f\n", std::string(posture::kNames[k]).c_str(), mean);
  }
}

void search_folder(const storage::Motion& query, const fs::path& folder) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == ".npz") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  search::Library library;
  for (const fs::path& file : files) {
    const storage::Motion motion = storage::motion(open(file));
    library.add(motion.times, motion.poses);
  }
  for (const search::Match& match : library.search({query.times, query.poses}, {.count = 3})) {
    std::printf("match %s %.4f %.4f %.4f\n", files[match.clip].stem().string().c_str(), match.start,
                match.end, match.distance);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const storage::Motion motion = lift_stream();
  score_postures(motion);
  search_folder(motion, argc > 1 ? argv[1] : kData / "movements");
  if (argc > 2) {
    const posture::FormScore form = storage::form_model(open(argv[2])).score(motion.poses);
    std::printf("form %.6f %.6f %.6f\n", form.score, form.posture, form.reach);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "stream: %s\n", error.what());
  return 1;
}
