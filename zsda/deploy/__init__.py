"""A trained model as a folder that works on any machine."""
