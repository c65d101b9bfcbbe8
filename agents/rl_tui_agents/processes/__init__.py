"""Starting, limiting and ending other processes, in one way on Linux, macOS and Windows."""
