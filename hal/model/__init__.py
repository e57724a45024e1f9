"""Plain data that all packages may share: cells, limits, bodies, paths and routes."""
