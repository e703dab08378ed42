# Three philosophers, each between two forks. The system is finite: see `grafold prefix`.
start Thinks(a,b) Thinks(b,c) Thinks(c,a) Fork(a) Fork(b) Fork(c)
rule left:  Thinks(x,y) Fork(x) => Waits(x,y)
rule right: Waits(x,y) Fork(y) => Eats(x,y)
rule done:  Eats(x,y) => Thinks(x,y) Fork(x) Fork(y)
