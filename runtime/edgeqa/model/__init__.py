"""A model folder, and how its graphs are fed and decoded."""
