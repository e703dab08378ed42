# As commit.gts, but a ready worker gives up when it meets one that is not ready yet.
# Property: --never-graph examples/safety/commit-bad.gts
start Undecided(c:Coordinator) Roll(c)
rule enlist:  Roll(c:Coordinator) => Roll(c) Member(w:Worker,c) Open(w)
rule prepare: Open(w:Worker) => Ready(w)
rule veto:    Open(w:Worker) Member(w,c:Coordinator) Undecided(c) => Member(w,c) No(c) Aborted(w)
rule decide:  Undecided(c:Coordinator) Member(w:Worker,c) Ready(w) => Yes(c) Member(w,c) Ready(w)
rule commit:  Yes(c:Coordinator) Member(w:Worker,c) Ready(w) => Yes(c) Member(w,c) Committed(w)
rule abort:   No(c:Coordinator) Member(w:Worker,c) Ready(w) => No(c) Member(w,c) Aborted(w)
rule gossip:  Committed(v:Worker) Ready(w:Worker) => Committed(v) Committed(w)
rule give_up: Open(v:Worker) Ready(w:Worker) => Open(v) Aborted(w)
