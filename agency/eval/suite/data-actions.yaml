# Model-written.
kind: data
requests:
- From minutes.txt, write actions.json, a list of the actions that are still open at the end of the meeting, in any order. Each is an object with "what" (a few words), "owner" (a first name) and "due" (YYYY-MM-DD, or null if none was set).
files:
  minutes.txt: |
    Meeting of Tuesday 6 May 2025.
    Noor has already sent the survey. Ben will renew the insurance by this Friday.
    Carla agreed to book the venue by 20 May. Dev will look for a new printer, with no date set.
    Eli offered to redo the logo, but the meeting decided against it.
    Before closing, Carla said that she will be away, so Femi takes over the venue, with the same date.
checks:
  owners and dates: |
    found = sorted((a["owner"], a["due"]) for a in data("actions.json"))
    same(found, [("Ben", "2025-05-09"), ("Dev", None), ("Femi", "2025-05-20")])
  descriptions: assert all(a["what"].strip() for a in data("actions.json"))
reference:
  actions.json: '[{"what": "Renew the insurance", "owner": "Ben", "due": "2025-05-09"}, {"what": "Book the venue", "owner": "Femi", "due": "2025-05-20"}, {"what": "Find a printer", "owner": "Dev", "due": null}]'
wrong:  # It misses the handover.
  actions.json: '[{"what": "Renew the insurance", "owner": "Ben", "due": "2025-05-09"}, {"what": "Book the venue", "owner": "Carla", "due": "2025-05-20"}, {"what": "Find a printer", "owner": "Dev", "due": null}]'
