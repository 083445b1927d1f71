"""Which statements a graded name needs, and whether they leave traces."""
