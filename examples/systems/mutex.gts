# Processes take a lock, and give it back.
start Idle(p) Idle(q) Free(l)
rule take: Idle(p) Free(l) => Holds(p,l)
rule give: Holds(p,l) => Idle(p) Free(l)
rule quit: Idle(p) => drop p
