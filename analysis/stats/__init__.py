"""Statistics. Each takes plain arrays and gives NaN for what the data cannot show."""
