"""What shows of a race, from the preview of its stage to the finish card."""
