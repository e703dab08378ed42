# Four clients at work.
start Busy(a,p) Busy(b,p) Busy(c,p) Busy(d,p)
