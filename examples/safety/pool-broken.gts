# As pool.gts, but an evicted client goes on with the connection that it had.
# Property: --never-graph examples/safety/pool-bad.gts
start Pool(p) Free(p) Free(p) Free(p)
rule arrive:  Pool(p) => Pool(p) Idle(c,p)
rule acquire: Idle(c,p) Free(p) => Busy(c,p)
rule release: Busy(c,p) => Idle(c,p) Free(p)
rule stall:   Busy(c,p) => Stalled(c,p)
rule resume:  Stalled(c,p) => Busy(c,p)
rule evict:   Stalled(c,p) => Evicted(c,p) Free(p)
rule retry:   Evicted(c,p) => Stalled(c,p)
