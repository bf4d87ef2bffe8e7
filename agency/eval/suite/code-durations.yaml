# Model-written.
kind: code
requests:
- Write durations.py with parse(text), which turns a duration such as "1h30m", "45s" or "2h5s" into whole seconds. The units are h, m and s, each at most once and in that order. Anything else, the empty string too, raises ValueError.
- Add show(seconds) to durations.py. It is the reverse of parse, with the largest units possible and no zero parts, so 3605 gives "1h5s". Zero gives "0s". A negative number raises ValueError.
checks:
  parse: |
    from durations import parse
    same([parse(t) for t in ("1h30m", "45s", "2h5s", "90m", "0s")], [5400, 45, 7205, 5400, 0])
    for bad in ("", "5", "h", "30m1h", "1h1h", "1d", "-5s", "5sx"):
        raises(ValueError, parse, bad)
  show: |
    from durations import show
    same([show(n) for n in (3605, 0, 60, 90061)], ["1h5s", "0s", "1m", "25h1m1s"])
    raises(ValueError, show, -1)
reference:
  durations.py: |
    import re
    def parse(text):
        found = re.fullmatch(r"(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?", text)
        if not text or not found:
            raise ValueError(text)
        return sum(int(n or 0) * size for n, size in zip(found.groups(), (3600, 60, 1)))
    def show(seconds):
        if seconds < 0:
            raise ValueError(seconds)
        parts = zip((seconds // 3600, seconds // 60 % 60, seconds % 60), "hms")
        return "".join(f"{n}{unit}" for n, unit in parts if n) or "0s"
wrong:  # It takes the units in any order.
  durations.py: |
    import re
    def parse(text):
        if not re.fullmatch(r"(\d+[hms])+", text):
            raise ValueError(text)
        return sum(int(n) * {"h": 3600, "m": 60, "s": 1}[u] for n, u in re.findall(r"(\d+)(\w)", text))
    def show(seconds):
        if seconds < 0:
            raise ValueError(seconds)
        parts = zip((seconds // 3600, seconds // 60 % 60, seconds % 60), "hms")
        return "".join(f"{n}{unit}" for n, unit in parts if n) or "0s"
