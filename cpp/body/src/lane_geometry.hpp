// Vectors and frames whose numbers are doubles, or lanes that hold one pose each. A formula that is
// written with these serves both a single pose and a kernel; see runtime/lanes.hpp.
#pragma once

#ifdef __SSE2__
#include <immintrin.h>
#endif

#include "support/src/runtime/lanes.hpp"

namespace limbwise::body::lanes {
namespace {

using runtime::Doubles;
using runtime::Longs;

constexpr double kMissing = __builtin_nan("");

template <class T>
T constant(double value) {
  return value - T{};
}

inline bool any(bool holds) { return holds; }
inline double select(bool holds, double a, double b) { return holds ? a : b; }
inline double root(double value) { return __builtin_sqrt(value); }
inline double with_sign_of(double size, double sign) { return __builtin_copysign(size, sign); }

using Mask = decltype(Doubles{} < Doubles{});

inline bool any(Mask holds) {
  auto some = holds[0];
  LIMBWISE_UNROLL for (int i = 1; i < runtime::kDoubleLanes; ++i) some |= holds[i];
  return some;
}

inline Doubles select(Mask holds, Doubles a, Doubles b) {
#ifdef LIMBWISE_BUILDING_AVX2
  return _mm256_blendv_pd(b, a, (Doubles)holds);
#else
  return (Doubles)(((Mask)a & holds) | ((Mask)b & ~holds));
#endif
}

inline Doubles root(Doubles values) {
#if defined(LIMBWISE_BUILDING_AVX2)
  return _mm256_sqrt_pd(values);
#elif defined(__SSE2__)
  return _mm_sqrt_pd(values);
#else
  return Doubles{root(values[0]), root(values[1])};
#endif
}

inline Doubles with_sign_of(Doubles size, Doubles sign) {
  const Longs bit = (Longs)constant<Doubles>(-0.0);
  return (Doubles)(((Longs)size & ~bit) | ((Longs)sign & bit));
}

/// `value` where the condition holds, and NaN elsewhere.
template <class T>
T only_where(auto holds, T value) {
  return select(holds, value, constant<T>(kMissing));
}

template <class T>
T clamped(T value, double low, double high) {
  return select(value < low, constant<T>(low), select(value > high, constant<T>(high), value));
}

/// 0 up to `low`, 1 from `high`, and smooth between.
template <class T>
T ramp(T value, double low, double high) {
  const T x = clamped<T>((value - low) / (high - low), 0, 1);
  return x * x * (3 - 2 * x);
}

/// `atan2` in degrees, as exact as the library's but free of branches.
template <class T>
T degrees(T sine, T cosine) {
  // The series of (atan(t) / t - 1) / t² in t², economised for t up to tan 22.5°.
  constexpr double kTerms[] = {-0.3333333333333325,  0.1999999999990124,   -0.14285714266533708,
                               0.11111109662521751,  -0.09090853331838161, 0.07691068138537321,
                               -0.06649741520631894, 0.057370661080626766, -0.044856078872711244,
                               0.02277987282861468};
  constexpr double kTangent = 0.41421356237309503, kInRadian = 57.29577951308232;
  const T one = constant<T>(1), y = with_sign_of(sine, one), x = with_sign_of(cosine, one);
  const T low = select(y > x, x, y), high = select(y > x, y, x);
  const auto is_diagonal = low > kTangent * high;
  const T t = select(is_diagonal, low - high, low) /
              select(is_diagonal, low + high, select(high == 0, one, high));
  const T square = t * t, fourth = square * square;
  T series{};
  LIMBWISE_UNROLL for (int i = 8; i >= 0; i -= 2) {
    series = series * fourth + (kTerms[i] + kTerms[i + 1] * square);
  }
  T angle = kInRadian * (t + t * square * series) + select(is_diagonal, constant<T>(45), T{});
  angle = select(y > x, 90 - angle, angle);
  return with_sign_of(select(with_sign_of(one, cosine) < 0, 180 - angle, angle), sine);
}

template <class T>
struct Vector {
  T x, y, z;

  Vector operator+(const Vector& b) const { return {x + b.x, y + b.y, z + b.z}; }
  Vector operator-(const Vector& b) const { return {x - b.x, y - b.y, z - b.z}; }
  Vector operator-() const { return {-x, -y, -z}; }
  Vector operator*(auto factor) const { return {x * factor, y * factor, z * factor}; }

  T dot(const Vector& b) const { return x * b.x + y * b.y + z * b.z; }
  Vector cross(const Vector& b) const {
    return {y * b.z - z * b.y, z * b.x - x * b.z, x * b.y - y * b.x};
  }
  T norm() const { return root(dot(*this)); }
  /// NaN for a vector of no length.
  Vector unit() const { return *this * (1 / norm()); }
  /// What is square to a unit vector.
  Vector across(const Vector& axis) const { return *this - axis * dot(axis); }

  auto is_known() const { return x + y + z == x + y + z; }
  auto is_missing() const { return x + y + z != x + y + z; }

  static Vector up() { return {T{}, constant<T>(1), T{}}; }
};

template <class T>
Vector<T> select(auto holds, const Vector<T>& a, const Vector<T>& b) {
  return {select(holds, a.x, b.x), select(holds, a.y, b.y), select(holds, a.z, b.z)};
}

template <class T>
Vector<T> either(const Vector<T>& first, const Vector<T>& second) {
  return select(first.is_known(), first, second);
}

/// Three axes in the world.
template <class T>
struct Frame {
  Vector<T> left, up, forward;

  Vector<T> local(const Vector<T>& v) const { return {left.dot(v), up.dot(v), forward.dot(v)}; }
};

}  // namespace
}  // namespace limbwise::body::lanes
