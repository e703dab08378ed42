# Any number of processes read or write one file. A reader takes one of two slots, a writer both.
# Property: --never-graph examples/safety/readers-bad.gts
start File(f) Slot(f) Slot(f)
rule fork:      File(f) => File(f) Idle(p)
rule read:      Idle(p) Slot(f) => Reads(p,f)
rule write:     Idle(p) Slot(f) Slot(f) => Writes(p,f)
rule upgrade:   Reads(p,f) Slot(f) => Writes(p,f)
rule downgrade: Writes(p,f) => Reads(p,f) Slot(f)
rule end_read:  Reads(p,f) => Idle(p) Slot(f)
rule end_write: Writes(p,f) => Idle(p) Slot(f) Slot(f)
