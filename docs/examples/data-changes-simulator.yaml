# Sends requests to `python -m dcr.simulator`, whose verdicts are made up.
dcr:
  vendor: {url: "http://127.0.0.1:8100", poll_every: 2s}
