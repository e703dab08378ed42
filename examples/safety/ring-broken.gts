# As ring.gts, but a process that waits between two idle ones takes the token for lost.
# Property: --never-graph examples/safety/ring-bad.gts
start Next(a,a) Idle(a) Token(a)
rule join:  Next(x,z) => Next(x,y) Next(y,z) Idle(y)
rule leave: Next(x,y) Next(y,z) Idle(y) => Next(x,z) drop y
rule pass:  Token(x) Idle(x) Next(x,y) => Idle(x) Next(x,y) Token(y)
rule ask:   Idle(x) => Waiting(x)
rule enter: Waiting(x) Token(x) => Critical(x)
rule exit:  Critical(x) Next(x,y) => Idle(x) Next(x,y) Token(y)
rule quit:  Next(x,y) Next(y,z) Idle(y) Token(y) => Next(x,z) Token(z) drop y
rule renew: Idle(x) Next(x,y) Waiting(y) Next(y,z) Idle(z) => Idle(x) Next(x,y) Waiting(y) Next(y,z) Idle(z) Token(y)
