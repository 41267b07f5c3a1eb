"""What the builds of a Python, HIP or OpenCL file say about its lines."""
