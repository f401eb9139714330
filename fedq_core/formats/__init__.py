"""One reader or writer for each file format. Nothing here unpickles or executes a file."""
