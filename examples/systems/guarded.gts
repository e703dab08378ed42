# The two ways to pack an item meet, unless the item is fragile.
rule pack: Item(x) => Packed(x)
rule wrap: Item(x) => Wrapped(x)
rule box:  Wrapped(x) => Packed(x)
  unless Fragile(x)
