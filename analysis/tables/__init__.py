"""From a study to tables of results, which are plain data frames."""
