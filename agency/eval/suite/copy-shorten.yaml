# Model-written.
kind: copy
requests:
- Shorten blurb.md, in place, to at most 45 words. Keep the product's name and every figure, in digits, with what it measures.
files:
  blurb.md: |
    We are absolutely thrilled to be able to finally introduce the Trekka Mini, a lantern that we
    have been working on for a very long time indeed. Weighing in at a mere 180 grams, it is so light
    that you will hardly know it is there. It goes on shining for as long as 36 hours, and when it does
    run down, it takes just 90 minutes to charge. It can be yours for only $49, and it goes without
    saying that it comes with our 3-year warranty.
checks:
  length: assert words("blurb.md") <= 45, words("blurb.md")
  facts: says("blurb.md", "Trekka Mini", r"\b180\W*g", r"\b36\W*h", r"\b90\W*min", r"\b49\b", r"\b3\W*y", "warrant|guarantee")
reference:
  blurb.md: The Trekka Mini lantern weighs 180 g, shines for up to 36 hours and charges in 90 minutes. It costs $49, with a 3-year warranty.
wrong:  # It drops a figure.
  blurb.md: The Trekka Mini lantern weighs 180 g, shines for up to 36 hours and charges fast. It costs $49, with a 3-year warranty.
