"""Where problems come from: families, files, arrays and data frames."""
