"""Wall sensors: how each kind's readings vote on walls and correct the pose.

Each kind is a class in a file of its own, which `KINDS` in `hal.config.sensors` names.
"""
