from simulator.mazes.mazefile import read_maze


def parse_maze(text):
    return read_maze(text.encode())
