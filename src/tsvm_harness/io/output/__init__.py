"""One writer for each form of table. Each takes an open file and its name, and yields a function that appends."""
