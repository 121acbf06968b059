trackers:
  - name: LateTrade
    transitions:
      - name: Close
        from: Investigating
        hooks:
          - {name: small_only, most: 50000}
          - {name: tell_ledger, url: "https://ledger.example.com/reviews"}
