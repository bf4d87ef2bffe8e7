# Model-written.
kind: copy
requests:
- Rewrite terms.md, in place, in plain English that calls the reader "you". No sentence may have more than 20 words. Do not use "hereby", "aforementioned", "pursuant" or "remit". Keep every figure, in digits, and the address.
files:
  terms.md: |
    The tenant is hereby notified that, pursuant to the agreement, the tenant shall remit the sum of
    $850 within 7 days of the start of each month, failing which a charge of $25 shall be added to the
    aforementioned sum. Should the tenant wish to vacate the premises, notice of no fewer than 60 days
    shall be furnished in writing to office@elmcourt.example.
checks:
  facts: says("terms.md", r"\b850\b", r"\b7(th)?\b", r"\b25\b", r"\b60\b", "office@elmcourt.example")
  plain words: |
    says("terms.md", r"\byou\b")
    never("terms.md", "hereby", "aforementioned", "pursuant", r"\bremit")
  short sentences: |
    for sentence in re.split(r"(?m)[.!?:][*_\"')]*\s|\n\s*\n|^\s*[-*+]\s|^#.*$", read("terms.md")):
        assert len([word for word in sentence.split() if re.search(r"\w", word)]) <= 20, sentence
reference:
  terms.md: |
    You must pay $850 within 7 days of the start of each month. If you are late, we add $25.
    To move out, write to office@elmcourt.example at least 60 days before.
wrong:  # One sentence is too long.
  terms.md: |
    You must pay $850 within 7 days of the start of each month, and if you are late, we will add a charge of $25.
    To move out, write to office@elmcourt.example at least 60 days before.
