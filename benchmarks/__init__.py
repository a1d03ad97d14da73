"""Speed and memory, as ratios side by side. Run them with `python -m benchmarks`."""
