# A writer with company.
start Writes(a,f) Writes(b,f)
start Writes(a,f) Reads(b,f)
