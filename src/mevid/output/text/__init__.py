"""Results as text: the documented format, a tidy CSV table, and reports for the terminal."""
