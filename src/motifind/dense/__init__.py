"""Dense matching: copies of pixels that keypoints miss, the evidence that they are copies, and their outlines."""
