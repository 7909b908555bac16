"""Graph algorithms on arrays, compiled with numba. They know nothing of tweets or storage.

`u`, `v`, `w` and `x` are nodes, and `i` and `j` are positions in an adjacency's `neighbours` (see `csr.Adjacency`).

Two idioms recur in the inner loops, both for speed:

- An index is cast to `np.uint32` or `np.uint64`, so that numba leaves out its check for a negative index.
- `items[count] = item` followed by `count += condition` appends the item only if the condition holds, without a branch
  for the processor to mispredict. The write always happens, so such an array may need one spare element.
"""
