"""What runs inside a solver's own process. That starts once a maze, and so imports next to nothing."""
