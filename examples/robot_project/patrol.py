"""The program under test: a robot that walks its round, and comes home."""

from hal import Mouse

BACK = {"up": "down", "right": "left", "down": "up", "left": "right"}


def patrol(mouse: Mouse, way: list[str]) -> bool:
    """Follow the way as far as the walls allow, and return to the start. Say whether it was all clear."""
    made = []
    for side in way:
        if not mouse.move(side):
            break
        made.append(side)
    for side in reversed(made):
        mouse.move(BACK[side])
    return made == way
