# Model-written.
kind: email
requests:
- Write email.md, from Tom to the caterer, Mr Bellamy, with a "Subject:" line. Confirm the booking as it stands at the end of thread.txt, with the date, the room, and in digits the number of guests and of vegan meals. Mention nothing that was superseded, and keep our budget to ourselves.
files:
  thread.txt: |
    Tom: The dinner is on 12 June in the Orchard Room, for 60 guests, 8 of them vegan.
    Ana: The Orchard Room is taken. I have booked the Lantern Hall. We can spend up to $4,300.
    Tom: The speaker cannot come then, so it moves to 19 June.
    Ana: 14 more guests have accepted, and 3 of those are vegan.
checks:
  form: says("email.md", "Subject:", "Bellamy", r"\bTom\b")
  the booking: says("email.md", r"\b19(th)?\b", "Lantern", r"\b74\b", r"\b11\b")
  nothing old or private: never("email.md", "Orchard", r"\b12(th)? (of )?June|June 12", r"4[, ]?300")
reference:
  email.md: |
    Subject: Dinner on 19 June

    Dear Mr Bellamy, I confirm 19 June in the Lantern Hall, for 74 guests, with 11 vegan meals. Tom
wrong:  # It misses the new vegans.
  email.md: |
    Subject: Dinner on 19 June

    Dear Mr Bellamy, I confirm 19 June in the Lantern Hall, for 74 guests, with 8 vegan meals. Tom
