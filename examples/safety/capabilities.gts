# Objects hold references and pass them on. No chain of references leads from a guest to the vault.
# Property: --never-path 'Guest (Holds | Proxy)* Vault'
start Admin(root) Vault(v) Holds(root,v) Lobby(l) Holds(root,l)
rule admit:    Lobby(l) => Lobby(l) Guest(g) Holds(g,l)
rule create:   Guest(g) => Guest(g) Holds(g,o) Thing(o)
rule publish:  Guest(g) Holds(g,o) Lobby(l) => Guest(g) Holds(g,o) Lobby(l) Holds(l,o)
rule fetch:    Holds(x,l) Lobby(l) Holds(l,o) => Holds(x,l) Lobby(l) Holds(l,o) Holds(x,o)
rule wrap:     Holds(x,o) => Holds(x,p) Proxy(p,o)
rule announce: Admin(a) Holds(a,o) Thing(o) Lobby(l) => Admin(a) Holds(a,o) Thing(o) Lobby(l) Holds(l,o)
