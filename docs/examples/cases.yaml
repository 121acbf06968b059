# Alerts that lock while someone edits them, and cases that gather them. It needs the groups of late-trade.yaml.
trackers:
  - name: Spoofing
    reissues: true
    locking: true
    grants: {view: [auditors], work: [analysts], raise: [feeds], override_lock: [supervisors], delete: [supervisors]}
    queues:
      - {name: Open, state: initial}
      - {name: Closed, state: final, resolutions: [Reported, Explained]}
    transitions:
      - {name: Close, from: Open, to: Closed}

  - name: Cases
    case: true
    allowed_queues: [Spoofing/Open]
    grants: {work: [analysts]}
    queues:
      - {name: Building, state: initial}
      - {name: Closed, state: final, resolutions: [Reported, Explained]}
    transitions:
      - name: Close case
        from: Building
        to: Closed
        form:
          type: object
          required: [exposure]
          properties:
            exposure: {type: number, minimum: 0, description: In pounds.}
            client_told: {type: boolean}
        hooks: [{name: progress_links, queue: Closed, link: contains}]
