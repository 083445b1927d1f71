"""The command line: the commands in groups, each beside its options."""
