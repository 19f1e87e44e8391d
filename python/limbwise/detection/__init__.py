"""From video to 2D keypoints."""
