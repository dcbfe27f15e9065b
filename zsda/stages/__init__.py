"""One stage a file: its parameters, its losses and its run()."""
