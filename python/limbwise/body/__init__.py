"""Motions, keypoints, cameras and angles."""
