# Both results are one edge, so they look alike until something tells its ends apart.
matching injective
rule keep: Undecided(a,b) => Edge(a,b)
rule turn: Undecided(a,b) => Edge(b,a)
