# Workers that disagree.
start Committed(a) Aborted(b)
