"""rendezvous/: how the nodes of a launch find each other."""
