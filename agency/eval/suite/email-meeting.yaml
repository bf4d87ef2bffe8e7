# Model-written.
kind: email
requests:
- Write email.md, from Ines to Ravi and Mei, with a "Subject:" line. Invite them to a one-hour meeting at the only time in calendars.txt at which all three are free. Give the weekday and the start as HH:MM in UTC. Mention no other weekday.
files:
  calendars.txt: |
    Free times next week.
    Ines (times in UTC): Monday 09:00-11:00, Wednesday 13:00-15:00, Thursday 10:00-12:00
    Ravi (times in UTC+2): Monday 09:00-11:00, Wednesday 16:00-18:00, Thursday 12:00-13:00
    Mei (times in UTC): Monday 09:00-10:00, Wednesday 14:00-17:00, Thursday 11:00-12:00
checks:
  form: says("email.md", "Subject:", "Ravi", "Mei", "Ines")
  the time: says("email.md", r"\bWed", "14:00", "UTC")
  no other day: never("email.md", "Monday|Tuesday|Thursday|Friday")
reference:
  email.md: |
    Subject: Meeting on Wednesday

    Hello Ravi and Mei, shall we meet for an hour next Wednesday at 14:00 UTC? Ines
wrong:  # It ignores Ravi's time zone.
  email.md: |
    Subject: Meeting on Monday

    Hello Ravi and Mei, shall we meet for an hour next Monday at 09:00 UTC? Ines
