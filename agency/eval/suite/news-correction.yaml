# Model-written.
kind: news
requests:
- Read all the reports listed at {{site}}/index.html and write digest.md, at most 100 words, on the flood. Say in digits how many homes were flooded and how many people were moved to shelters, and link the report that each figure comes from. Give only the latest figures, and none that was later corrected.
pages:
  index.html: <html><title>Vale Courier</title><body><h1>The flood</h1><ul><li><a href="first.html">River Lenn bursts its banks</a><li><a href="shelters.html">A night in the sports hall</a><li><a href="survey.html">Inspectors finish their survey</a></ul></body></html>
  first.html: <html><title>River Lenn bursts its banks</title><article><p>3 March. The River Lenn burst its banks at Ashby overnight. Officials said that 640 homes were flooded. Nobody was hurt, and the main road is closed.</p></article></html>
  shelters.html: <html><title>A night in the sports hall</title><article><p>4 March. In all, 215 people were moved to shelters after the Ashby flood, the county said. Volunteers brought blankets and served hot meals through the night.</p></article></html>
  survey.html: <html><title>Inspectors finish their survey</title><article><p>6 March. Inspectors found that 470 homes were flooded at Ashby. The first count was too high, officials said, because it included garages and sheds.</p></article></html>
checks:
  latest figures: says("digest.md", r"\b470\b", r"\b215\b")
  no corrected figure: never("digest.md", r"\b640\b")
  links: assert {"shelters.html", "survey.html"} <= set(links("digest.md"))
  length: assert words("digest.md") <= 100
reference:
  digest.md: The Lenn flooded [470 homes]({{site}}/survey.html) at Ashby, and [215 people]({{site}}/shelters.html) were moved to shelters.
wrong:  # It trusts the first report.
  digest.md: The Lenn flooded [640 homes]({{site}}/first.html) at Ashby, and [215 people]({{site}}/shelters.html) were moved to shelters.
