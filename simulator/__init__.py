"""What is really there: mazes and their files, a mouse on a grid, and a robot in physics."""

from simulator.conditions import IDEAL, ROUGH, STANDARD, Conditions
from simulator.grid import GridMouse
from simulator.mazes.generate import generate_maze
from simulator.mazes.maze import Maze, MazeError
from simulator.mazes.mazefile import load_maze
from simulator.simulation import Simulation

__all__ = [
    "IDEAL",
    "ROUGH",
    "STANDARD",
    "Conditions",
    "GridMouse",
    "Maze",
    "MazeError",
    "Simulation",
    "generate_maze",
    "load_maze",
]
