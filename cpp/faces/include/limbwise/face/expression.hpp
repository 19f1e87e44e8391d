// Paper C, Algorithm 4's last steps: angles in each view, and a vote on the expression.
// An expression is a shape of the face, not a feeling.
#pragma once

#include "limbwise/face/views.hpp"

namespace limbwise::face {

inline constexpr int kExpressions = 7;
inline constexpr std::array<const char*, kExpressions> kExpressionNames{
    "neutral", "happiness", "sadness", "surprise", "fear", "anger", "disgust"};

/// Landmarks around which the regions' borders form an edge set.
inline constexpr std::array kEdgeSets{19, 24, 21, 22, 41, 46, 31, 35, 48, 54, 51, 57};
/// Those whose edge sets are compared.
inline constexpr std::array<std::array<int, 2>, 10> kEdgePairs{{{19, 24},
                                                                {21, 22},
                                                                {41, 46},
                                                                {31, 35},
                                                                {48, 54},
                                                                {51, 57},
                                                                {19, 41},
                                                                {24, 46},
                                                                {31, 48},
                                                                {35, 54}}};
/// Angles at the middle one of three landmarks.
inline constexpr std::array<std::array<int, 3>, 16> kCorners{{{37, 36, 41},
                                                              {44, 45, 46},
                                                              {21, 39, 27},
                                                              {22, 42, 27},
                                                              {19, 36, 39},
                                                              {24, 45, 42},
                                                              {17, 21, 39},
                                                              {26, 22, 42},
                                                              {51, 48, 57},
                                                              {51, 54, 57},
                                                              {62, 48, 66},
                                                              {62, 54, 66},
                                                              {48, 33, 54},
                                                              {48, 8, 54},
                                                              {31, 27, 35},
                                                              {31, 51, 35}}};

/// In degrees: between the pairs of edge sets; then at the corners. Then each edge set's
/// direction, as the cosine and sine of twice its angle, shorter the less its edges agree.
inline constexpr int kAngles = kEdgePairs.size() + kCorners.size();
inline constexpr int kAngularFeatures = kAngles + 2 * kEdgeSets.size();
using AngularFeatures = std::array<float, kAngularFeatures>;
AngularFeatures angular_features(const View& view);

/// The actions' weights, and then their square roots.
inline constexpr int kActionFeatures = 2 * kActions;

inline constexpr float kSure = 0.8f;

using Probabilities = std::array<float, kExpressions>;
struct Vote {
  /// Of each view, and then of the fitted actions.
  std::array<Probabilities, kViews + 1> voters;
  /// Calibrated on people who differ at rest, a third of whom are at rest.
  Probabilities together;

  /// The expression whose probability is at least `kSure`, or "unsure".
  const char* expression() const;
};
/// `neutral`, if given, is the same person's fit at rest.
Vote vote(const FaceModel& model, const std::array<AngularFeatures, kViews>& features,
          const Weights& weights, const Weights* neutral = nullptr);

}  // namespace limbwise::face
