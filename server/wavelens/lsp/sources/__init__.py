"""Python, HIP and OpenCL files, which get the findings and figures of their builds."""
