# Switches on the edges among four nodes one by one, so each state is one directed graph.
start Off(a,b) Off(a,c) Off(a,d) Off(b,a) Off(b,c) Off(b,d) Off(c,a) Off(c,b) Off(c,d) Off(d,a) Off(d,b) Off(d,c)
rule on: Off(x,y) => On(x,y)
