"""A search or a race, on the grid, in simulation or on the real robot."""
