"""The compiled kernels: buffers in, buffers out. They know nothing of frames, files or threads."""
