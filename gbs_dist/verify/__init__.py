"""The checker. It works in integers, and shares no code with the engine or the measures."""
