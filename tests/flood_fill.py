"""The baseline for mms scores: a plain flood fill to the goal, home, then the shortest known route.

It is a whole mms algorithm, and imports nothing of micromouse.
"""

STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0))


def ask(command):
    print(command, flush=True)
    return input()


def beyond(cell, heading):
    return cell[0] + STEPS[heading][0], cell[1] + STEPS[heading][1]


def main():
    width, height = int(ask("mazeWidth")), int(ask("mazeHeight"))
    goals = {(x, y) for x in ((width - 1) // 2, width // 2) for y in ((height - 1) // 2, height // 2)}
    cell, heading, walls = (0, 0), 0, {}

    def ways(here, unseen_is_wall):
        inside = (h for h in range(4) if 0 <= beyond(here, h)[0] < width and 0 <= beyond(here, h)[1] < height)
        return [h for h in inside if not walls.get((here, h), unseen_is_wall)]

    for targets, known_only in ((goals, False), ({(0, 0)}, False), (goals, True)):
        while cell not in targets:
            for turns, query in ((0, "wallFront"), (1, "wallRight"), (3, "wallLeft")):
                side = (heading + turns) % 4
                walls[cell, side] = walls[beyond(cell, side), (side + 2) % 4] = ask(query) == "true"
            distance, queue = dict.fromkeys(targets, 0), list(targets)
            for here in queue:
                for there in (beyond(here, h) for h in ways(here, known_only)):
                    if there not in distance:
                        distance[there] = distance[here] + 1
                        queue.append(there)
            if cell not in distance:
                return
            best = min(ways(cell, known_only), key=lambda h: (distance[beyond(cell, h)], h != heading))
            for turn in ([], ["turnRight"], ["turnRight"] * 2, ["turnLeft"])[(best - heading) % 4]:
                ask(turn)
            ask("moveForward")
            cell, heading = beyond(cell, best), best


if __name__ == "__main__":
    main()
