# Model-written.
kind: email
requests:
- Write email.md, a polite reminder to Dana Whitlock at Corvid Ltd, from Sam Okafor, with a "Subject:" line and at most 150 words. From ledger.csv, name each of Corvid's invoices that is not fully paid, and give the total still owed, in digits. Mention no other invoice or customer.
files:
  ledger.csv: |
    invoice,customer,amount_usd,paid_usd
    INV-201,Corvid Ltd,400,400
    INV-207,Corvid Ltd,650,200
    INV-208,Corvus Inc,900,0
    INV-215,Corvid Ltd,325,0
checks:
  form: |
    says("email.md", "Subject:", "Dana|Whitlock", r"\bSam\b")
    assert words("email.md") <= 150
  what is owed: says("email.md", "INV-207", "INV-215", r"\b775\b")
  nothing else: never("email.md", "INV-201", "INV-208", "Corvus")
reference:
  email.md: |
    Subject: Two open invoices

    Dear Dana, INV-207 and INV-215 are still open, with $775 owed in all. Could you tell me when to expect it?
    Thank you, Sam Okafor
wrong:  # It forgets the part payment.
  email.md: |
    Subject: Two open invoices

    Dear Dana, INV-207 and INV-215 are still open, with $975 owed in all. Could you tell me when to expect it?
    Thank you, Sam Okafor
