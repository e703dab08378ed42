# Two processes in the critical section.
start Critical(a) Critical(b)
