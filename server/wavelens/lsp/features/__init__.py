"""One module for each group of requests. Each has a `register(server)`."""
