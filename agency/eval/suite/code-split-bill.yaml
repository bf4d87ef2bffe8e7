# Model-written.
kind: code
requests:
- Write bill.py with split(cents, people). It returns a list of whole cents, one for each person, that adds up exactly to cents. Shares differ by at most one cent, and the larger come first. Fewer than one person raises ValueError.
- Add split_by(cents, weights) to bill.py, for a list of positive whole weights. Each share is its exact proportion rounded down. The cents left over then go, one each, to the shares that lost most by rounding, the earlier first in a tie. It must be exact for amounts of any size.
checks:
  split: |
    from bill import split
    same([split(100, 3), split(2, 4), split(0, 1)], [[34, 33, 33], [1, 1, 0, 0], [0]])
    raises(ValueError, split, 5, 0)
  split_by: |
    from bill import split_by
    same([split_by(100, [1, 2]), split_by(10, [1, 1, 1]), split_by(5, [3, 7])], [[33, 67], [4, 3, 3], [2, 3]])
    same(split_by(10**20 + 1, [1, 1]), [5 * 10**19 + 1, 5 * 10**19])
reference:
  bill.py: |
    def split(cents, people):
        if people < 1:
            raise ValueError(people)
        return split_by(cents, [1] * people)
    def split_by(cents, weights):
        shares, lost = map(list, zip(*(divmod(cents * w, sum(weights)) for w in weights)))
        for index in sorted(range(len(shares)), key=lambda i: -lost[i])[:cents - sum(shares)]:
            shares[index] += 1
        return shares
wrong:  # What is left over always goes to the first.
  bill.py: |
    def split(cents, people):
        if people < 1:
            raise ValueError(people)
        return split_by(cents, [1] * people)
    def split_by(cents, weights):
        shares = [cents * w // sum(weights) for w in weights]
        left = cents - sum(shares)
        return [share + (index < left) for index, share in enumerate(shares)]
