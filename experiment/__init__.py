"""Running a study: the window, the screens, the runner and the experimenter's tools."""
