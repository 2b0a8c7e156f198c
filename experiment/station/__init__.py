"""The guided set-up of a rig, which ends in its station file."""
