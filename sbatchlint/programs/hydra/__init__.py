"""Composes a Hydra configuration from its YAML files, and judges the overrides of a launch.

It follows hydra/_internal/defaults_list.py and config_loader_impl.py of Hydra 1.3.
"""
