"""The left-right scale: angles, scores, summaries, training and calibration."""
