"""The checkout around a script: its paths, the folder that a job stands in, and its neighbours."""
