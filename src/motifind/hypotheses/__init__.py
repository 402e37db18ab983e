"""Where a region may recur: by keypoints, by a template, or through another hit. Nothing here decides."""
