# As zones.gts, but staff take secrets with them through a gate.
# Property: --never Breach
start Host(web) Host(dmz) Host(office) Host(core) Gate(dmz,web) Gate(office,dmz) Gate(core,office) Staff(core) Secret(core) Payroll(office) Attacker(web) Visitor(dmz)
rule plug:    Host(x) => Host(x) Host(y) Wire(x,y) Wire(y,x)
rule copy:    Secret(x) Wire(x,y) => Secret(x) Wire(x,y) Secret(y)
rule work:    Staff(x) Wire(x,y) => Wire(x,y) Staff(y)
rule go_out:  Staff(x) Gate(x,y) => Gate(x,y) Staff(y)
rule visit:   Visitor(x) Wire(x,y) => Wire(x,y) Visitor(y)
rule go_home: Visitor(x) Gate(x,y) => Gate(x,y) Visitor(y)
rule probe:   Attacker(x) Wire(x,y) => Attacker(x) Wire(x,y) Attacker(y)
rule steal:   Attacker(x) Secret(x) => Breach()
rule peek:    Visitor(x) Payroll(x) => Breach()
rule carry:   Staff(x) Secret(x) Gate(x,y) => Secret(x) Gate(x,y) Staff(y) Secret(y)
