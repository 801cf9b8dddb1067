"""Tells a page that is marked confidential from one that talks about confidentiality (Park, "A Text Mining Approach
to Confidential Document Detection for Data Loss Prevention").

Cue phrases are found, an SVM classifies each by its surroundings, and they vote. `features` names the departures.
"""
