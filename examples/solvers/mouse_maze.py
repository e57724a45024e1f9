"""The interview question as people answer it: one class, with a maze of its own to try the search in.

micromouse puts its mouse's `move` and `hasCheese` in place of these, and does not run the demonstration.
"""


class MouseMaze:
    def __init__(self, maze, row, column):
        self.maze = maze
        self.height, self.width = len(maze), len(maze[0])
        self.row, self.column = row, column
        self.steps = {"UP": (-1, 0), "RIGHT": (0, 1), "DOWN": (1, 0), "LEFT": (0, -1)}
        self.back = {"UP": "DOWN", "RIGHT": "LEFT", "DOWN": "UP", "LEFT": "RIGHT"}
        self.visited = set()

    def move(self, direction):
        down, right = self.steps[direction]
        row, column = self.row + down, self.column + right
        if not (0 <= row < self.height and 0 <= column < self.width) or self.maze[row][column] == "#":
            return False
        self.row, self.column = row, column
        return True

    def hasCheese(self):
        return self.maze[self.row][self.column] == "C"

    def find(self):
        return self.search(0, 0)

    def search(self, row, column):
        """Search on from this cell. It is counted from the start, and so needs no `self.row`."""
        if self.hasCheese():
            return True
        self.visited.add((row, column))
        for direction, (down, right) in self.steps.items():
            if (row + down, column + right) not in self.visited and self.move(direction):
                if self.search(row + down, column + right):
                    return True
                self.move(self.back[direction])
        return False


print(MouseMaze(["..#", "#..", "C.#"], 0, 0).find())
