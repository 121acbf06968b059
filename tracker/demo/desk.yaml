groups: [analysts, supervisors, operations, auditors, feeds]

users:
  - {username: analyst, groups: [analysts]}
  - {username: reviewer, groups: [analysts]}
  - {username: supervisor, groups: [analysts, supervisors]}
  - {username: operator, groups: [operations]}
  - {username: auditor, groups: [auditors]}
  - {username: feed, groups: [feeds]}

trackers:
  - name: LateTrade
    display_name: Late trades
    description: Trades reported after the venue's deadline.
    reissues: true
    grants: {view: [auditors], work: [analysts], raise: [feeds]}
    queues:
      - {name: Open, state: initial, ttl: 4h}
      - {name: Investigating, color: "#8a5cd6"}
      - {name: Escalated, color: "#c62828", text_style: bold}
      - {name: Closed, state: final, resolutions: [Resolved, Raised in Error, Duplicate], reopen: previous}
    transitions:
      - {name: Investigate, from: Open, to: Investigating, assign_to_current_user: true}
      - {name: Escalate, from: Investigating, to: Escalated}
      - {name: Return, from: Escalated, to: Investigating, groups: [supervisors], min_comment: 10}
      - {name: Close, from: Investigating, to: Closed, min_comment: 10}
      - {name: Sign off, from: Escalated, to: Closed, groups: [supervisors], four_eyes: true}
    reopen: {groups: [supervisors]}

  - name: MarketAbuse
    display_name: Market abuse
    description: Order patterns that may be layering, wash trading or marking the close.
    reissues: true
    grants: {view: [auditors], work: [analysts], raise: [feeds]}
    queues:
      - {name: New, state: initial, ttl: 8h}
      - {name: In review, color: "#8a5cd6"}
      - {name: Compliance, color: "#c62828", text_style: bold}
      - {name: Closed, state: final, resolutions: [No further action, False alarm]}
      - {name: Reported, state: final, reopen: never}
    transitions:
      - {name: Review, from: New, to: In review, assign_to_current_user: true}
      - {name: Refer, from: In review, to: Compliance, min_comment: 20}
      - {name: Close, from: In review, to: Closed, min_comment: 20}
      - {name: Clear, from: Compliance, to: Closed, groups: [supervisors], four_eyes: true}
      - {name: Report, from: Compliance, to: Reported, groups: [supervisors], four_eyes: true, min_comment: 20}
    reopen: {groups: [supervisors], min_comment: 10}

  - name: StalePrice
    display_name: Stale prices
    description: Instruments whose price has stopped updating.
    reissues: true
    use_reissue_data: true
    grants: {view: [auditors, analysts], work: [operations], raise: [feeds]}
    queues:
      - {name: Open, state: initial, ttl: 2h}
      - {name: With vendor, color: "#b26a00", text_style: italic}
      - {name: Fixed, state: final}
    transitions:
      - {name: Chase vendor, from: Open, to: With vendor, assign_to_current_user: true}
      - {name: Fix, from: Open, to: Fixed}
      - {name: Fix, from: With vendor, to: Fixed}
    reopen: {}
