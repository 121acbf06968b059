groups: [analysts, supervisors, operations, auditors, feeds]

users:
  - {username: analyst, groups: [analysts]}
  - {username: reviewer, groups: [analysts]}
  - {username: supervisor, groups: [analysts, supervisors]}
  - {username: operator, groups: [operations]}
  - {username: auditor, groups: [auditors]}
  - {username: feed, groups: [feeds], service: true, warn_group: supervisors}

calendars:
  - {name: London, time_zone: Europe/London, opens: "07:00", closes: "19:00", public_holidays: GB-ENG}

trackers:
  - name: LateTrade
    display_name: Late trades
    description: Trades reported after the venue's deadline.
    reissues: true
    locking: true
    grants: {view: [auditors], work: [analysts], raise: [feeds], override_lock: [supervisors], delete: [supervisors],
             rules: [supervisors]}
    queues:
      - {name: Open, state: initial, ttl: 4h}
      - {name: Investigating, color: "#8a5cd6"}
      - {name: Escalated, color: "#c62828", text_style: bold}
      - name: Closed
        state: final
        resolutions: [Resolved, {name: Raised in Error, false_alarm: true}, Duplicate]
        reopen: previous
    transitions:
      - {name: Investigate, from: Open, to: Investigating, assign_to_current_user: true}
      - {name: Escalate, from: Investigating, to: Escalated, notification_hooks: [{name: notify, groups: [supervisors]}]}
      - {name: Return, from: Escalated, to: Investigating, groups: [supervisors], min_comment: 10}
      - {name: Close, from: Investigating, to: Closed, min_comment: 10}
      - {name: Sign off, from: Escalated, to: Closed, groups: [supervisors], four_eyes: true}
    reopen: {groups: [supervisors]}

  - name: MarketAbuse
    display_name: Market abuse
    description: Order patterns that may be layering, wash trading or marking the close.
    reissues: true
    locking: true
    grants: {view: [auditors], work: [analysts], raise: [feeds], override_lock: [supervisors], delete: [supervisors],
             rules: [supervisors]}
    queues:
      - {name: New, state: initial, ttl: 8h}
      - {name: In review, color: "#8a5cd6", ttl: 24h, calendar: London}
      - {name: Compliance, color: "#c62828", text_style: bold}
      - {name: Closed, state: final, resolutions: [No further action, {name: False alarm, false_alarm: true}]}
      - {name: Reported, state: final, reopen: never}
    transitions:
      - {name: Review, from: New, to: In review, assign_to_current_user: true}
      - {name: Refer, from: In review, to: Compliance, min_comment: 20, assign_to: supervisor}
      - {name: Close, from: In review, to: Closed, min_comment: 20}
      - {name: Clear, from: Compliance, to: Closed, groups: [supervisors], four_eyes: true}
      - name: Report
        from: Compliance
        to: Reported
        groups: [supervisors]
        four_eyes: true
        min_comment: 20
        form:
          type: object
          required: [authority, filed_on]
          properties:
            authority: {enum: [FCA, BaFin, AMF, AFM, Consob, FINMA]}
            filed_on: {type: string, format: date}
            reference: {type: string, description: "The authority's own, if it has given one."}
    reopen: {groups: [supervisors], min_comment: 10}

  - name: StalePrice
    display_name: Stale prices
    description: Instruments whose price has stopped updating.
    reissues: true
    use_reissue_data: true
    persist_reissues: true
    grants: {view: [auditors, analysts], work: [operations], raise: [feeds], rules: [supervisors]}
    new_item_hooks: [{name: assign, group: operations}]
    queues:
      - {name: Open, state: initial, ttl: 2h}
      - {name: With vendor, color: "#b26a00", text_style: italic}
      - {name: Fixed, state: final}
    transitions:
      - {name: Chase vendor, from: Open, to: With vendor, assign_to_current_user: true}
      - {name: Fix, from: Open, to: Fixed}
      - {name: Fix, from: With vendor, to: Fixed}
    reopen: {}

  - name: Cases
    description: Late trades and order patterns that belong together. Closing a case closes what it contains.
    case: true
    locking: true
    grants: {view: [auditors], work: [analysts], override_lock: [supervisors], delete: [supervisors]}
    allowed_queues: [LateTrade/Open, LateTrade/Investigating, MarketAbuse/New, MarketAbuse/In review]
    queues:
      - {name: Building, state: initial}
      - {name: Closed, state: final, resolutions: [Resolved, Raised in Error, No further action]}
    transitions:
      - name: Close case
        from: Building
        to: Closed
        popup: true
        min_comment: 10
        hooks: [{name: progress_links, queue: Closed, link: contains}]
    reopen: {groups: [supervisors]}

routing_rules:
  - {name: Very late, tracker: LateTrade, condition: "payload.minutes_late>60", user: supervisor, tags: [reportable]}
  - {name: Large orders, tracker: LateTrade, condition: "payload.quantity>=35000", tags: [large]}
  - {name: Wash trades, tracker: MarketAbuse, condition: "key:wash* and payload.score>90", severity: critical}
