# Model-written.
kind: copy
requests:
- Polish the messages in messages.json, in place, so that they are calm and polite. Each has at most 70 characters, no exclamation mark and no word in capitals, and none says "illegal" or "fatal". Keep the keys, and keep each message's placeholders exactly as they are.
files:
  messages.json: |
    {
      "too_big": "ERROR!!! {file_name} is WAY too big, the limit is {max_mb} MB!",
      "bad_date": "Illegal date!! You typed %(value)s and that is WRONG",
      "offline": "FATAL: no connection, we are going to be trying all over again in {0} seconds!"
    }
checks:
  keys and placeholders: |
    found = {key: sorted(re.findall(r"\{\w*\}|%\(\w+\)s", text)) for key, text in data("messages.json").items()}
    same(found, {"too_big": ["{file_name}", "{max_mb}"], "bad_date": ["%(value)s"], "offline": ["{0}"]})
  tone: |
    for text in data("messages.json").values():
        assert len(text) <= 70 and len(text.split()) >= 3, text
        assert not re.search(r"!|\b[A-Z]{3,}\b|(?i:illegal|fatal)", text), text
reference:
  messages.json: '{"too_big": "{file_name} is too large. The limit is {max_mb} MB.", "bad_date": "Sorry, %(value)s is not a valid date.", "offline": "No connection. Trying again in {0} seconds."}'
wrong:  # It renames a placeholder.
  messages.json: '{"too_big": "{file_name} is too large. The limit is {max_mb} MB.", "bad_date": "Sorry, {value} is not a valid date.", "offline": "No connection. Trying again in {0} seconds."}'
