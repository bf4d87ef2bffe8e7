# Model-written replies for the sample project. Only the replies are recorded: the files, the
# commands and the gate are real. The first scene whose cue is in the prompt is played.

"Write split.py: it splits a bill evenly between people, to the cent. Include tests.":
  - role: scheduler
    replies:
      - - plan:
            tasks:
              - {id: 1, intent: write_code, goal: "Write split.py, a command that splits a bill, with tests."}
              - {id: 2, intent: test_code, goal: "Check that the shares are even and add up to the bill.", reviews: 1}

  - role: coder
    cue: Findings to resolve
    replies:
      - - read_file: {path: split.py}
      - - edit_file:
            path: split.py
            old: "    return [cents // people] * people\n"
            new: "    share, left_over = divmod(cents, people)\n    return [share + 1] * left_over + [share] * (people - left_over)\n"
        - run: {command: python -m unittest}
      - - deliver:
            files: [split.py, test_split.py]
            conclusions: >-
              `python split.py 100 3` prints each person's share. Cents that do not divide evenly
              go to the first people, one each, so the shares always add up to the bill.

  - role: coder
    replies:
      - - write_file:
            path: split.py
            content: |
              """Split a bill evenly: python split.py AMOUNT PEOPLE"""

              import argparse
              from decimal import Decimal


              def shares(cents, people):
                  if people < 1:
                      raise ValueError("at least one person must pay")
                  return [cents // people] * people


              def main(argv=None):
                  parser = argparse.ArgumentParser(description=__doc__)
                  parser.add_argument("amount", type=Decimal)
                  parser.add_argument("people", type=int)
                  args = parser.parse_args(argv)
                  cents = round(args.amount * 100)
                  for share in shares(cents, args.people):
                      print(f"{share / 100:.2f}")


              if __name__ == "__main__":
                  main()
        - write_file:
            path: test_split.py
            content: |
              from contextlib import redirect_stdout
              from io import StringIO
              from unittest import TestCase

              from split import main, shares


              class Split(TestCase):
                  def test_even_bill(self):
                      self.assertEqual(shares(9000, 3), [3000, 3000, 3000])

                  def test_prints_one_share_a_line(self):
                      with redirect_stdout(StringIO()) as printed:
                          main(["25", "2"])
                      self.assertEqual(printed.getvalue(), "12.50\n12.50\n")
        - run: {command: python -m unittest}
      - - deliver:
            files: [split.py, test_split.py]
            conclusions: split.py prints each person's share. Both tests pass.

  - role: tester
    cue: left_over
    replies:
      - - run: {command: python -m unittest && python split.py 100 3}
      - - verdict:
            passed: true
            findings: 100 between 3 is now 33.34, 33.33 and 33.33, which adds up.
            checks: [{command: python -m unittest}]

  - role: tester
    replies:
      - - run: {command: python split.py 100 3}
      - - write_file:
            path: test_remainders.py
            content: |
              from unittest import TestCase

              from split import shares


              class Remainders(TestCase):
                  def test_no_cent_is_lost(self):
                      self.assertEqual(shares(10000, 3), [3334, 3333, 3333])
        - verdict:
            passed: false
            findings: >-
              A cent is lost. `python split.py 100 3` prints 33.33 three times, which is 99.99.
              I added test_remainders.py, which shows it.
            checks: [{command: python -m unittest}]

"Add a --tip option that takes a percentage.":
  - role: scheduler
    replies:
      - - plan:
            tasks:
              - {id: 1, intent: write_code, goal: "Add --tip PERCENT to split.py, with tests."}
              - {id: 2, intent: test_code, goal: "Check that the tip is added before the split.", reviews: 1}

  - role: coder
    replies:
      - - read_file: {path: split.py}
      - - edit_file:
            path: split.py
            old: "def main(argv=None):\n"
            new: "def with_tip(cents, percent):\n    return cents + round(cents * percent / 100)\n\n\ndef main(argv=None):\n"
        - edit_file:
            path: split.py
            old: "    args = parser.parse_args(argv)\n    cents = round(args.amount * 100)\n"
            new: "    parser.add_argument(\"--tip\", type=Decimal, default=0, metavar=\"PERCENT\")\n    args = parser.parse_args(argv)\n    cents = with_tip(round(args.amount * 100), args.tip)\n"
        - write_file:
            path: test_tip.py
            content: |
              from contextlib import redirect_stdout
              from io import StringIO
              from unittest import TestCase

              from split import main, with_tip


              class Tip(TestCase):
                  def test_tip_is_rounded_to_the_cent(self):
                      self.assertEqual(with_tip(1999, 15), 2299)

                  def test_tip_is_shared(self):
                      with redirect_stdout(StringIO()) as printed:
                          main(["100", "3", "--tip", "10"])
                      self.assertEqual(printed.getvalue(), "36.67\n36.67\n36.66\n")
        - run: {command: python -m unittest}
      - - deliver:
            files: [split.py, test_tip.py]
            conclusions: >-
              `python split.py 100 3 --tip 10` adds the tip to the bill and then splits it.
              Without `--tip` nothing changes.

  - role: tester
    replies:
      - - run: {command: python -m unittest && python split.py 47.11 4 --tip 12.5}
      - - verdict:
            passed: true
            findings: 47.11 with 12.5% is 53.00, split into four shares of 13.25.
            checks: [{command: python -m unittest}]
