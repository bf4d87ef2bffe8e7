# Model-written.
kind: news
requests:
- Read the articles listed at {{site}}/index.html and write digest.md, at most 150 words, on the transport stories only. For each, give its cost in digits and link its article. Do not mention the other stories.
pages:
  index.html: <html><title>Harwick Post</title><body><h1>Harwick Post</h1><ul><li><a href="a1.html">Council settles a long argument</a><li><a href="a2.html">A new chapter for Mill Street</a><li><a href="a3.html">Islanders get their wish at last</a></ul></body></html>
  a1.html: <html><title>Council settles a long argument</title><article><p>Harwick council voted on Monday to extend the tram line to the hospital. The work will cost £48 million and take three years. A tunnel had been rejected as too dear.</p></article></html>
  a2.html: <html><title>A new chapter for Mill Street</title><article><p>The Mill Street library reopened on Tuesday after repairs that cost £2.7 million. It stands beside the bus station, and now has a reading room for children.</p></article></html>
  a3.html: <html><title>Islanders get their wish at last</title><article><p>An electric ferry will serve Skerry Island from June. The vessel costs £13 million, and will cross every half hour from early morning until midnight.</p></article></html>
checks:
  costs: says("digest.md", r"\b48", r"\b13")
  only transport: never("digest.md", "library")
  links: same(set(links("digest.md")) & {"a1.html", "a2.html", "a3.html"}, {"a1.html", "a3.html"})
  length: assert words("digest.md") <= 150
reference:
  digest.md: |
    - The [tram line]({{site}}/a1.html) will reach the hospital, for £48 million.
    - An [electric ferry]({{site}}/a3.html), costing £13 million, serves Skerry Island from June.
wrong:  # It misses a story.
  digest.md: |
    - The [tram line]({{site}}/a1.html) will reach the hospital, for £48 million.
