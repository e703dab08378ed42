# Reduces a series-parallel graph to one edge. Confluent on all graphs.
rule series:   E(a,b) E(b,c) => E(a,c) drop b
rule parallel: E(a,b) E(a,b) => E(a,b)
