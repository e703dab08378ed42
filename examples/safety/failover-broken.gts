# As failover.gts, but the old primary comes back in its old role. That takes ten steps.
# Property: --never-graph examples/safety/failover-bad.gts
start Primary(a) Cluster(c) Calm(c)
rule add:      Cluster(c) => Cluster(c) Blank(r)
rule sync:     Blank(r) Primary(p) => Replica(r) Primary(p)
rule suspect:  Calm(c) Primary(p) => Alarmed(c,p) Primary(p)
rule nominate: Alarmed(c,p) Replica(r) => Chosen(c,p,r) Candidate(r)
rule fence:    Chosen(c,p,r) Primary(p) => Fenced(c,p,r) Paused(p)
rule promote:  Fenced(c,p,r) Candidate(r) => Promoted(c,p,r) Primary(r)
rule announce: Promoted(c,p,r) => Announced(c,p)
rule settle:   Announced(c,p) => Calm(c) Release(p)
rule reboot:   Paused(p) Release(p) => Booting(p)
rule rejoin:   Booting(p) => Primary(p)
