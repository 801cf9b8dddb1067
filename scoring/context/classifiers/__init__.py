"""Linear classifiers of confidential against public text, and the calibration that lets one raise a suspicion."""
