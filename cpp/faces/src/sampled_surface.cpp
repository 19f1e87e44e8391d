#include "faces/src/sampled_surface.hpp"

#include <bit>

#include "faces/src/algebra.hpp"
#include "limbwise/runtime/interruption.hpp"
#include "limbwise/runtime/threads.hpp"

namespace limbwise::face {
namespace {

/// Weighted means of what falls into each voxel of a grid. Places lie within ±1.
class VoxelGrid {
 public:
  explicit VoxelGrid(float side) : side_(side), slots_(4096, -1) {}

  void add(const Point& place, const Point& normal, float weight) {
    checkpoints_.step();
    const Eigen::Array3i at = ((place.array() + 2) / side_).cast<int>();
    const std::uint64_t key =
        (std::uint64_t(at.x()) << 42) + (std::uint64_t(at.y()) << 21) + at.z();
    Voxel* voxel = &find(2 * key);
    if (voxel->normal.dot(normal) < 0) voxel = &find(2 * key + 1);
    voxel->place += weight * place, voxel->normal += weight * normal, voxel->weight += weight;
  }

  Samples samples() const {
    Samples all;
    all.reserve(voxels_.size());
    for (const Voxel& voxel : voxels_) {
      all.push_back(
          {voxel.place / voxel.weight, (voxel.normal / voxel.weight).normalized(), side_});
    }
    return all;
  }

 private:
  struct Voxel {
    std::uint64_t key;
    Point place = Point::Zero(), normal = Point::Zero();
    float weight = 0;
  };

  int& slot_of(std::uint64_t key) {
    std::size_t at = key * 0x9e3779b97f4a7c15 >> (64 - std::countr_zero(slots_.size()));
    while (slots_[at] >= 0 && voxels_[slots_[at]].key != key) at = (at + 1) & (slots_.size() - 1);
    return slots_[at];
  }

  Voxel& find(std::uint64_t key) {
    if (3 * voxels_.size() > slots_.size()) {
      slots_.assign(4 * slots_.size(), -1);
      for (int i = 0; i < std::ssize(voxels_); ++i) slot_of(voxels_[i].key) = i;
    }
    int& slot = slot_of(key);
    if (slot < 0) slot = static_cast<int>(voxels_.size()), voxels_.push_back({key});
    return voxels_[slot];
  }

  runtime::PeriodicCheckpoint checkpoints_;
  float side_;
  std::vector<int> slots_;
  std::vector<Voxel> voxels_;
};

Samples sample_triangles(const Mesh& mesh, const Extent& region, float spacing) {
  // A few huge triangles, such as a wall's, must not swamp the rest.
  const float most = std::clamp<float>(2e6f / mesh.triangles.size(), 1, 200);
  std::vector<Point> places;
  places.reserve(mesh.vertices.size());
  for (const Vertex& vertex : mesh.vertices) places.push_back(region.shrink(vertex));
  VoxelGrid voxels(spacing);
  for (const auto& [a, b, c] : mesh.triangles) {
    const Point& corner = places[a];
    if (!(corner.squaredNorm() < 1)) continue;
    const Point u = places[b] - corner, v = places[c] - corner;
    const Point cross = u.cross(v);
    const float twice_area = cross.norm();
    if (!(twice_area > 0) || std::max(u.squaredNorm(), v.squaredNorm()) > 0.25f) continue;
    const Point normal = cross / twice_area;
    const int count = static_cast<int>(std::min(1 + twice_area / square(spacing), most));
    float s = 1.f / 3, t = s;
    for (int i = 0; i < count; ++i) {
      const Point inside = s + t > 1 ? Point((1 - s) * u + (1 - t) * v) : Point(s * u + t * v);
      voxels.add(corner + inside, normal, twice_area / count);
      s += 0.7548777f, t += 0.5698403f;  // Steps that spread any number of points evenly.
      s -= s >= 1, t -= t >= 1;
    }
  }
  return voxels.samples();
}

/// Normals are found after thinning, which averages away the noise of a dense cloud.
Samples sample_cloud(const Mesh& mesh, const Extent& region, float spacing) {
  constexpr int kNear = 10;
  VoxelGrid voxels(spacing);
  for (const Vertex& vertex : mesh.vertices) {
    const Point place = region.shrink(vertex);
    if (place.squaredNorm() < 1) voxels.add(place, Point::Zero(), 1);
  }
  Samples samples = voxels.samples();
  if (samples.size() < kNear) return {};
  const std::vector<Point> places = places_of(samples);
  const Point middle = fit_plane(places).centre;
  const KdTree tree(places);
  runtime::parallel_ranges(samples.size(), 4096, [&](std::size_t first, std::size_t last) {
    KdTree::Found found;
    std::array<Point, kNear> near;
    for (Sample& sample : std::span(samples).subspan(first, last - first)) {
      tree.nearest(sample.place, kNear, found);
      for (int k = 0; k < kNear; ++k) near[k] = places[found[k].second];
      const PlaneFit patch = fit_plane(near);
      sample.normal = patch.normal.dot(sample.place - middle) < 0 ? -patch.normal : patch.normal;
      sample.reach = std::clamp(0.7f * patch.radius, spacing, 3 * spacing);
    }
  });
  return samples;
}

}  // namespace

Samples sample_surface(const Mesh& mesh, const Extent& region, float spacing) {
  runtime::checkpoint();
  return (mesh.triangles.empty() ? sample_cloud : sample_triangles)(mesh, region, spacing);
}

Samples downsample(const Samples& samples, float spacing) {
  runtime::checkpoint();
  VoxelGrid voxels(spacing);
  for (const Sample& sample : samples) voxels.add(sample.place, sample.normal, 1);
  return voxels.samples();
}

std::vector<Point> places_of(const Samples& samples) {
  std::vector<Point> places;
  places.reserve(samples.size());
  for (const Sample& sample : samples) places.push_back(sample.place);
  return places;
}

SampledSurface::SampledSurface(Samples samples, bool is_oriented)
    : samples_(std::move(samples)), tree_(places_of(samples_)), is_oriented_(is_oriented) {}

Point SampledSurface::nearest(const Point& place, float distance, float slack) const {
  const int index = tree_.nearest(place, distance, [](int) { return true; });
  if (index < 0) return place;
  const Sample& sample = samples_[index];
  const float height = (place - sample.place).dot(sample.normal);
  return place - (height - std::clamp(height, -slack, slack)) * sample.normal;
}

SampledSurface::Correspondence SampledSurface::correspondence(const Point& place,
                                                              const Point& normal,
                                                              float distance) const {
  constexpr float kMinAgreement = 0.4f;
  const int nearest = tree_.nearest(place, distance, [&](int i) {
    const float agreement = samples_[i].normal.dot(normal);
    return (is_oriented_ ? agreement : std::abs(agreement)) > kMinAgreement;
  });
  if (nearest < 0) return {place, normal};
  const Sample& sample = samples_[nearest];
  const Point outward = sample.normal.dot(normal) < 0 ? -sample.normal : sample.normal;
  const Point offset = place - sample.place;
  const float height = offset.dot(outward), aside = (offset - height * outward).norm();
  return {sample.place, outward, height,
          std::max(0.f, aside - sample.reach - 0.5f * std::abs(height))};
}

}  // namespace limbwise::face
