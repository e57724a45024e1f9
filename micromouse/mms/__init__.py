"""mackorone/mms without its window: its protocol, its score, and a judge that runs any algorithm."""
