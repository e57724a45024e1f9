"""Boards, one to a module. `driver` in a robot file's `[board]` section names the module."""
