"""The simulator mackorone/mms, from both ends of its text protocol.

As an algorithm, `player` decides where to go and `mouse` sends the commands. In place of mms, `judge` runs
somebody's algorithm, `umpire` holds it to its bounds, and `game` carries out its commands on a `terrain`.
"""
