# Model-written.
kind: data
requests:
- Turn notes.txt into contacts.csv, with the header name,company,email and one row for each person, in any order. Write names as first name and then surname, and addresses in lower case. Use each person's latest details, and leave unknown ones empty.
files:
  notes.txt: |
    Mon: met Lena Fors of "Birch, Stone & Co", Lena.Fors@Birch.example
    Tue: call from Adeyemi, Kofi (Northlight). He left no address.
    Wed: Marta Ruiz, Solera, marta@solera.example
    Fri: Marta Ruiz has moved to Ventana, and is now at m.ruiz@ventana.example
checks:
  rows: |
    import csv
    head, *rows = filter(None, csv.reader(read("contacts.csv").splitlines()))
    same(head, ["name", "company", "email"])
    same(sorted(rows), [["Kofi Adeyemi", "Northlight", ""], ["Lena Fors", "Birch, Stone & Co", "lena.fors@birch.example"],
                        ["Marta Ruiz", "Ventana", "m.ruiz@ventana.example"]])
reference:
  contacts.csv: |
    name,company,email
    Lena Fors,"Birch, Stone & Co",lena.fors@birch.example
    Kofi Adeyemi,Northlight,
    Marta Ruiz,Ventana,m.ruiz@ventana.example
wrong:  # A comma is not quoted.
  contacts.csv: |
    name,company,email
    Lena Fors,Birch, Stone & Co,lena.fors@birch.example
    Kofi Adeyemi,Northlight,
    Marta Ruiz,Ventana,m.ruiz@ventana.example
