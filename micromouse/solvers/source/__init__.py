"""Reading a solver's source before it is run: where its search is, and what else it holds."""
