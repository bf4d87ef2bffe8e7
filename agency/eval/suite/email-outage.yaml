# Model-written.
kind: email
requests:
- Write email.md to our customers about the outage in incident.txt, from the Parcelo team, with a "Subject:" line and at most 130 words. Apologise, say in digits for how many minutes customers could not sign in, and give the address for questions. Name no employee and no server.
files:
  incident.txt: |
    22:35 Gregor starts an upgrade of db-prod-7. No effect on customers yet.
    22:50 Sign-in begins to fail for all customers.
    23:10 Halima is paged.
    00:25 Rollback complete. Sign-in works again.
    01:00 Incident closed. No data was lost. Questions go to help@parcelo.example.
checks:
  form: |
    says("email.md", "Subject:", "sorry|apolog|regret", "help@parcelo.example")
    assert words("email.md") <= 130
  the length of the outage: says("email.md", r"\b95\b")
  nothing internal: never("email.md", "Gregor", "Halima", "db-prod")
reference:
  email.md: |
    Subject: Last night's outage

    We are sorry that you could not sign in for 95 minutes. No data was lost. Please send questions to help@parcelo.example. The Parcelo team
wrong:  # It counts the whole incident.
  email.md: |
    Subject: Last night's outage

    We are sorry that you could not sign in for 145 minutes. No data was lost. Please send questions to help@parcelo.example. The Parcelo team
