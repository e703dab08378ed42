# Six zones of one kind of hosts, each of which grows. Gates lead only outwards. Folding mixes the
# zones up, and it takes several refinements to tell them apart again.
# Property: --never Breach
start Host(web) Host(dmz) Host(office) Host(core) Gate(dmz,web) Gate(office,dmz) Gate(core,office) Staff(core) Secret(core) Payroll(office) Attacker(web) Visitor(dmz) Host(lab) Host(plant) Gate(core,plant) Gate(plant,lab) Gate(lab,dmz) Worm(lab) Robot(plant)
rule plug:    Host(x) => Host(x) Host(y) Wire(x,y) Wire(y,x)
rule copy:    Secret(x) Wire(x,y) => Secret(x) Wire(x,y) Secret(y)
rule work:    Staff(x) Wire(x,y) => Wire(x,y) Staff(y)
rule go_out:  Staff(x) Gate(x,y) => Gate(x,y) Staff(y)
rule visit:   Visitor(x) Wire(x,y) => Wire(x,y) Visitor(y)
rule go_home: Visitor(x) Gate(x,y) => Gate(x,y) Visitor(y)
rule probe:   Attacker(x) Wire(x,y) => Attacker(x) Wire(x,y) Attacker(y)
rule spread:  Worm(x) Wire(x,y) => Worm(x) Wire(x,y) Worm(y)
rule escape:  Worm(x) Gate(x,y) => Worm(x) Gate(x,y) Worm(y)
rule hijack:  Worm(x) Robot(x) => Breach()
rule steal:   Attacker(x) Secret(x) => Breach()
rule peek:    Visitor(x) Payroll(x) => Breach()
