"""From a results folder, or a file of ratings, to tidy tables."""
