"""python/: a Python program's own code, against the way in which it is started."""
