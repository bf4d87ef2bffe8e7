# Model-written.
kind: data
requests:
- 'Extract invoice.txt into invoice.json, an object with "number" (text), "due" (YYYY-MM-DD), "total" (a number: what is left to pay) and "items", a list in the invoice''s order of objects with "quantity" and "unit_price" (numbers). Only goods are items.'
files:
  invoice.txt: |
    Keller Werkzeug GmbH      Invoice R-0931      Your order B-7710
    Issued 03.02.2025 (day first). Due 30 days after issue.
    Drill press     2 x 1.249,50 EUR    2.499,00
    Clamp set      12 x    18,25 EUR      219,00
    Sum                                 2.718,00
    Deposit received                     -500,00
checks:
  head: |
    found = data("invoice.json")
    same([found["number"], found["due"], found["total"]], ["R-0931", "2025-03-05", 2218])
  items: same([(i["quantity"], i["unit_price"]) for i in data("invoice.json")["items"]], [(2, 1249.5), (12, 18.25)])
reference:
  invoice.json: '{"number": "R-0931", "due": "2025-03-05", "total": 2218.0, "items": [{"quantity": 2, "unit_price": 1249.5}, {"quantity": 12, "unit_price": 18.25}]}'
wrong:  # It takes 30 days for a month.
  invoice.json: '{"number": "R-0931", "due": "2025-03-03", "total": 2218.0, "items": [{"quantity": 2, "unit_price": 1249.5}, {"quantity": 12, "unit_price": 18.25}]}'
