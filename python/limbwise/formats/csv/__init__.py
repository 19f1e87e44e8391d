"""Tables of points, angles and scores."""
