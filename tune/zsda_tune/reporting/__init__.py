"""Tables, plots and one HTML page for a study."""
