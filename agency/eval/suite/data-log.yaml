# Model-written.
kind: data
requests:
- From access.log, write errors.json, an object that gives for each path the number of its responses with a status from 500 to 599. A query string is no part of a path. Leave out paths that have none.
files:
  access.log: |
    # method target status bytes
    GET /cart 500 120
    GET /cart?item=4 503 88
    GET /home 200 500
    POST /pay 502 64
    GET /help/500 404 512
    POST /pay?retry=1 200 503
    GET /cart 499 0
    POST /cart 504 10
    GET /search?q=500 500 31
checks:
  counts: 'same(data("errors.json"), {"/cart": 3, "/pay": 1, "/search": 1})'
reference:
  errors.json: '{"/cart": 3, "/pay": 1, "/search": 1}'
wrong:  # It reads sizes as statuses.
  errors.json: '{"/cart": 3, "/home": 1, "/pay": 2, "/search": 1}'
