"""Stereo photographs and video, whose cameras were set when they were taken."""
