# Model-written.
kind: code
requests:
- 'Fix slugify in slugs.py. Accented letters must lose only their accent ("Café" gives "cafe"), each run of characters other than letters and digits becomes one hyphen, and no hyphen stands at either end.'
- Give slugify an optional argument, limit, for the slug's greatest length. Keep as many whole words from the start as fit. If even the first word is too long, cut it at the limit. Without a limit, nothing changes.
files:
  slugs.py: |
    import re
    def slugify(title):
        return re.sub(r"[^a-z0-9]", "-", title.lower())
checks:
  the fix: |
    from slugs import slugify
    same([slugify(t) for t in (" Café -- Crème! ", "a_b 2", "?!")], ["cafe-creme", "a-b-2", ""])
    same(slugify("word " * 40), "-".join(["word"] * 40))
  the limit: |
    from slugs import slugify
    same([slugify("One two three", limit=n) for n in (2, 6, 7, 8, 12, 13)],
         ["on", "one", "one-two", "one-two", "one-two", "one-two-three"])
reference:
  slugs.py: |
    import re, unicodedata
    def slugify(title, limit=None):
        plain = "".join(c for c in unicodedata.normalize("NFKD", title) if not unicodedata.combining(c))
        slug = "-".join(re.findall(r"[^\W_]+", plain.lower()))
        if limit is None or len(slug) <= limit:
            return slug
        return slug[:limit + 1].rpartition("-")[0] or slug[:limit]
wrong:  # It drops a word that fits exactly.
  slugs.py: |
    import re, unicodedata
    def slugify(title, limit=None):
        plain = "".join(c for c in unicodedata.normalize("NFKD", title) if not unicodedata.combining(c))
        slug = "-".join(re.findall(r"[^\W_]+", plain.lower()))
        if limit is None or len(slug) <= limit:
            return slug
        return slug[:limit].rsplit("-", 1)[0]
