# Model-written.
kind: copy
requests:
- Correct the misspelt and mistaken words in notice.md, in place. Change nothing else. It is in British English, and Kwik-Klean is a brand.
files:
  notice.md: |
    The leisure centre will recieve new lockers on 4 April. Members should take there belongings home.
    Kwik-Klean will wash each floor seperately, and the pool will keep it's usual hours.
    We apologise for any inconvenience, and hope that the work will not effect your visit.
checks:
  just the five corrections: |
    same(prose("notice.md"), "The leisure centre will receive new lockers on 4 April. Members should take their belongings home. "
         "Kwik-Klean will wash each floor separately, and the pool will keep its usual hours. "
         "We apologise for any inconvenience, and hope that the work will not affect your visit.")
reference:
  notice.md: |
    The leisure centre will receive new lockers on 4 April. Members should take their belongings home.
    Kwik-Klean will wash each floor separately, and the pool will keep its usual hours.
    We apologise for any inconvenience, and hope that the work will not affect your visit.
wrong:  # It misses one.
  notice.md: |
    The leisure centre will receive new lockers on 4 April. Members should take their belongings home.
    Kwik-Klean will wash each floor separately, and the pool will keep its usual hours.
    We apologise for any inconvenience, and hope that the work will not effect your visit.
