"""The packaged extension in a real VS Code. As a package, so that its tests can share one window."""
