# A live list and a quarantine list, which grow by the same rules. No poisoned cell can be reached
# from the live list.
# Property: --never-path 'Live Next* Poison'
start Live(a) Tail(a) Quarantine(b) Tail(b) Cursor(b)
rule append: Tail(x) => Next(x,y) Tail(y)
rule insert: Next(x,z) => Next(x,y) Next(y,z)
rule pop:    Live(x) Next(x,y) => Live(y) drop x
rule walk:   Cursor(x) Next(x,y) => Next(x,y) Cursor(y)
rule poison: Cursor(x) => Cursor(x) Poison(x)
rule rewind: Cursor(x) Tail(x) Quarantine(h) => Tail(x) Quarantine(h) Cursor(h)
