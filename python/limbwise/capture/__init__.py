"""From video or keypoints to 3D motion: detection, tracking and lifting."""
