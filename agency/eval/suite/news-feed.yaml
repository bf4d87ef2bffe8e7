# Model-written.
kind: news
requests:
- From the feed {{site}}/feed.xml, write digest.md on the items published from 10 to 16 March 2025, both days included, newest first. For each, give the main figure from its article, in digits, and link the article. Do not mention or link the other items.
pages:
  feed.xml: |
    <?xml version="1.0"?><rss version="2.0"><channel><title>Field Notes</title>
    <item><title>Otter count</title><link>{{site}}/otters.html</link><pubDate>Mon, 10 Mar 2025 12:00:00 GMT</pubDate></item>
    <item><title>Beetle survey</title><link>{{site}}/beetles.html</link><pubDate>Mon, 17 Mar 2025 12:00:00 GMT</pubDate></item>
    <item><title>Oak planting</title><link>{{site}}/oaks.html</link><pubDate>Sun, 16 Mar 2025 12:00:00 GMT</pubDate></item>
    <item><title>Heron nests</title><link>{{site}}/herons.html</link><pubDate>Tue, 12 Mar 2024 12:00:00 GMT</pubDate></item>
    </channel></rss>
  otters.html: <html><title>Otter count</title><article><p>Volunteers counted 57 otters along the estuary this winter, the most since records began. Cleaner water is thought to be the cause.</p></article></html>
  beetles.html: <html><title>Beetle survey</title><article><p>A survey of the old quarry found 133 species of beetle, several of them new to the county. The site may now be protected.</p></article></html>
  oaks.html: <html><title>Oak planting</title><article><p>Schoolchildren planted 820 oaks on Barrow Hill at the weekend. The saplings were grown from acorns gathered in the parish.</p></article></html>
  herons.html: <html><title>Heron nests</title><article><p>Wardens found 44 heron nests in the alder wood this spring. The path will stay closed until the young birds have flown.</p></article></html>
checks:
  figures: says("digest.md", r"\b57\b", r"\b820\b")
  only that week: never("digest.md", "beetle", "heron")
  links, newest first: same([page for page in links("digest.md") if page.endswith(".html")], ["oaks.html", "otters.html"])
reference:
  digest.md: |
    - Children planted [820 oaks]({{site}}/oaks.html) on Barrow Hill.
    - Volunteers counted [57 otters]({{site}}/otters.html), a record.
wrong:  # One item is from the year before.
  digest.md: |
    - Children planted [820 oaks]({{site}}/oaks.html) on Barrow Hill.
    - Wardens found [44 heron nests]({{site}}/herons.html).
    - Volunteers counted [57 otters]({{site}}/otters.html), a record.
