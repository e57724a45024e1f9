"""An input and a board for micromouse, from outside its package. Neither has run on hardware."""
