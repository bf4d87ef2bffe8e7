# Model-written.
kind: code
requests:
- Write ranges.py with merge(ranges). It takes a list of (start, end) pairs of integers, both ends included, in any order. It returns a sorted list of pairs in which ranges that overlap or are adjacent, as (1, 2) and (3, 4) are, have been joined. It must not change its argument.
- Add gaps(ranges, low, high) to ranges.py. It returns the sorted list of (start, end) pairs from low to high, ends included, that no range covers. Ranges may reach beyond low and high.
checks:
  merge: |
    from ranges import merge
    given = [(8, 9), (1, 2), (3, 6), (4, 5)]
    same(list(map(tuple, merge(given))), [(1, 6), (8, 9)])
    same(given, [(8, 9), (1, 2), (3, 6), (4, 5)])
    same(merge([]), [])
  gaps: |
    from ranges import gaps
    for ranges, wanted in [([], [(0, 9)]), ([(4, 5), (-3, 1)], [(2, 3), (6, 9)]), ([(-1, 20)], []),
                           ([(15, 20), (1, 8)], [(0, 0), (9, 9)]), ([(-9, -5)], [(0, 9)])]:
        same(list(map(tuple, gaps(ranges, 0, 9))), wanted)
reference:
  ranges.py: |
    def merge(ranges):
        out = []
        for start, end in sorted(ranges):
            if out and start <= out[-1][1] + 1:
                out[-1] = (out[-1][0], max(end, out[-1][1]))
            else:
                out.append((start, end))
        return out
    def gaps(ranges, low, high):
        walls = merge([*ranges, (low - 1, low - 1), (high + 1, high + 1)])
        found = [(a[1] + 1, b[0] - 1) for a, b in zip(walls, walls[1:])]
        return [(start, end) for start, end in found if low <= start and end <= high]
wrong:  # It reports gaps outside low and high.
  ranges.py: |
    def merge(ranges):
        out = []
        for start, end in sorted(ranges):
            if out and start <= out[-1][1] + 1:
                out[-1] = (out[-1][0], max(end, out[-1][1]))
            else:
                out.append((start, end))
        return out
    def gaps(ranges, low, high):
        walls = merge([*ranges, (low - 1, low - 1), (high + 1, high + 1)])
        return [(a[1] + 1, b[0] - 1) for a, b in zip(walls, walls[1:])]
