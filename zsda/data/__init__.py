"""Data sets, domains and image folders, as the stages that feed a method."""
