"""argument/: the words of a launch, against the parser that its Python program declares."""
