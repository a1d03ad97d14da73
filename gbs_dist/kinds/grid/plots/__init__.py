"""The plots of a grid. Each mark is one cell's exact figure, and each bar one cell's range."""
