"""What is shown: camera control, scenes, line drawings, random dots and display modes."""
