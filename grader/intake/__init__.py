"""Files become submissions: who handed in what, and when."""
