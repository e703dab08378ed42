# Public and private servers, after König and Kozioura's paper on Augur 2.
# No external process gets to a private server.
# Property: --never Error
start Pub(a) Priv(b) Link(b,a)
rule grow: Pub(x) => Pub(x) Link(x,y) Pub(y)
rule dial: Priv(x) Pub(y) => Priv(x) Pub(y) Link(x,y)
rule spawn_ext: Pub(x) => Pub(x) Ext(x)
rule spawn_int: Priv(x) => Priv(x) Int(x)
rule move_ext: Ext(x) Link(x,y) => Link(x,y) Ext(y)
rule move_int: Int(x) Link(x,y) => Link(x,y) Int(y)
rule alarm: Ext(x) Priv(x) => Error()
