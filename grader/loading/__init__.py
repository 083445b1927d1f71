"""A submission becomes a program: the statements that the graded names need."""
