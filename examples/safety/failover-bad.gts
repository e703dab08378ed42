# A split brain.
start Primary(a) Primary(b)
