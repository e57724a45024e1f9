"""Virtual boards: pins, buses and firmware over the physics, for the production drivers to run against."""
