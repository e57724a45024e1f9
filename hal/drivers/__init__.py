"""Boards, inputs and the computer that they are wired to."""
