"""Parts of the detectors that learn from confidential and public text. CoBAn's and CBDLP's own are in `context`.

corpus          the text that all five learn from
shortlist       the passages of a page that the three graphs study
weighted_graph  AGW's graphs
ngrams          the features of the two classifiers
calibration     whether `likeness` may convict, and `watchlist`, which pages it needs to see
explaining      reasons and drawings
"""
