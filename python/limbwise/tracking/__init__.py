"""From each frame's unordered detections to people."""
