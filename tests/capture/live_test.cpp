// The live lifter from C++: its poses are right, and it allocates nothing once it is made.
#include "limbwise/lift/live.hpp"

#include <cstdio>

#include "stepping_figure.hpp"

namespace {
long allocations = 0;
}

// Both operator new and Eigen allocate through malloc, which glibc lets a program replace.
#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
extern "C" void* __libc_malloc(std::size_t);
extern "C" void* __libc_memalign(std::size_t, std::size_t);
extern "C" void* malloc(std::size_t size) {
  ++allocations;
  return __libc_malloc(size);
}
extern "C" void* aligned_alloc(std::size_t alignment, std::size_t size) {
  ++allocations;
  return __libc_memalign(alignment, size);
}
constexpr bool kCounts = true;
#else
constexpr bool kCounts = false;
#endif

int main(int argc, char** argv) {
  using namespace limbwise;
  if (argc != 2) return 2;
  const lift::Network network = figure::read_network(argv[1]);
  lift::LiveLifter lifter(network, figure::all_joints(), figure::camera());

  const long before = allocations;
  double error = 0;
  int poses = 0;
  for (int frame = 0; frame < 1200; ++frame) {
    figure::Pixels pixels = figure::pixels_at(frame / 60.0);
    if (frame >= 600 && frame < 720) pixels.setConstant(NAN);  // They leave and come back.
    const lift::LivePose* found = lifter.push(frame / 60.0, pixels.data(), nullptr);
    if (!found || (frame >= 600 && frame < 720)) continue;
    const double knee = body::limb_angles(figure::pose_at(found->time))[6];
    error += std::abs(body::limb_angles(found->pose)[6] - knee);
    ++poses;
  }
  const long made = allocations - before;

  std::printf("%d poses, knee error %.1f degrees, %ld allocations\n", poses, error / poses, made);
  return poses > 1050 && error / poses < 7 && made == 0 && (before > 0 || !kCounts) ? 0 : 1;
}
