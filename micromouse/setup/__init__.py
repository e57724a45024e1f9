"""From parts to a robot that starts at boot: a first file, the firmware and the service."""
