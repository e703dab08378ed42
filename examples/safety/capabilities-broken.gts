# As capabilities.gts, but the admin takes any proxy for harmless, and announces it.
# Property: --never-path 'Guest (Holds | Proxy)* Vault'
start Admin(root) Vault(v) Holds(root,v) Lobby(l) Holds(root,l)
rule admit:    Lobby(l) => Lobby(l) Guest(g) Holds(g,l)
rule create:   Guest(g) => Guest(g) Holds(g,o) Thing(o)
rule publish:  Guest(g) Holds(g,o) Lobby(l) => Guest(g) Holds(g,o) Lobby(l) Holds(l,o)
rule fetch:    Holds(x,l) Lobby(l) Holds(l,o) => Holds(x,l) Lobby(l) Holds(l,o) Holds(x,o)
rule wrap:     Holds(x,o) => Holds(x,p) Proxy(p,o)
rule announce: Admin(a) Holds(a,o) Thing(o) Lobby(l) => Admin(a) Holds(a,o) Thing(o) Lobby(l) Holds(l,o)
rule share:    Admin(a) Holds(a,p) Proxy(p,o) Lobby(l) => Admin(a) Holds(a,p) Proxy(p,o) Lobby(l) Holds(l,p)
