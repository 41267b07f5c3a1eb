"""Line buffers, spans and edits."""
