"""What a person sees and touches: the PsychoPy side of the participant interface."""
