# Model-written.
kind: code
requests:
- Write top.py, a command that reads text from standard input and prints a line "word count" for each word, the most frequent first and ties in alphabetical order. A word is a run of the letters A to Z in either case, and is printed in lower case.
- Add two options to top.py. "--top N" prints at most N lines. "--skip WORD" leaves that word out, whatever its case, before --top is applied, and may be repeated. Without options, nothing changes.
checks:
  counting: |
    same(run("python top.py", "Pear, fig; PEAR2apple\nfig kiwi").stdout.splitlines(), ["fig 2", "pear 2", "apple 1", "kiwi 1"])
    same(run("python top.py").stdout.strip(), "")
  options: |
    same(run("python top.py --top 2 --skip The --skip a", "the the a a a z z y x").stdout.splitlines(), ["z 2", "x 1"])
reference:
  top.py: |
    import argparse, collections, re, sys
    parser = argparse.ArgumentParser()
    parser.add_argument("--top", type=int)
    parser.add_argument("--skip", action="append", default=[], type=str.lower)
    options = parser.parse_args()
    counts = collections.Counter(w for w in re.findall("[a-z]+", sys.stdin.read().lower()) if w not in options.skip)
    for word, count in sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:options.top]:
        print(word, count)
wrong:  # Ties keep the order of the text.
  top.py: |
    import argparse, collections, re, sys
    parser = argparse.ArgumentParser()
    parser.add_argument("--top", type=int)
    parser.add_argument("--skip", action="append", default=[], type=str.lower)
    options = parser.parse_args()
    counts = collections.Counter(w for w in re.findall("[a-z]+", sys.stdin.read().lower()) if w not in options.skip)
    for word, count in counts.most_common(options.top):
        print(word, count)
