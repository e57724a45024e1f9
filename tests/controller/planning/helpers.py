from hal.model.segments import RacingLine
from simulator.physics.arena import Arena


def gaps(maze, robot, route):
    """The true gap every 4 mm of the line, each with its cell."""
    arena, line, pitch = Arena(maze, robot.maze), RacingLine(route.line), robot.maze.cell
    poses = [line.at(along) for along in range(0, int(line.length), 4)]
    return [
        (arena.clearance(robot.body, *pose), (round(pose.x / pitch), round(pose.y / pitch))) for pose in poses
    ]
