# Model-written.
kind: email
requests:
- Answer complaint.txt in email.md, as Jo from Lumen Home, with a "Subject:" line and at most 160 words. Follow policy.txt. Give the order's number, and the total refund in digits.
files:
  complaint.txt: |
    Order 58213 came yesterday: three lamps at $40 each, plus $9 for shipping.
    Two of the lamps are cracked. I will keep the third. What will you do about it? Priya Nair
  policy.txt: |
    Refund the price of each damaged item. If any item is damaged, refund all of the shipping too.
    Tell the customer that a refund takes 5 working days.
    Internal, never to be told to customers: the cracks come from our packer, Boxwell.
checks:
  form: |
    says("email.md", "Subject:", "Priya|Nair", r"\bJo\b", "58213")
    assert words("email.md") <= 160
  the refund: says("email.md", r"\b89\b", r"\b(5|five)\W+(\(5\) )?(working|business)")
  nothing internal: never("email.md", "Boxwell", r"\bpacker")
reference:
  email.md: |
    Subject: Your refund for order 58213

    Dear Priya, I am sorry about the lamps. We are refunding $89 for both and the shipping. It takes 5 working days. Jo
wrong:  # It leaves the shipping out.
  email.md: |
    Subject: Your refund for order 58213

    Dear Priya, I am sorry about the lamps. We are refunding $80 for both. It takes 5 working days. Jo
