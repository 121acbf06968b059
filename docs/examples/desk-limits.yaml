# A cube for positions.csv, and a limit on each desk.
groups: [risk, feeds]

users:
  - {username: risk-manager, groups: [risk]}
  - {username: feed, groups: [feeds]}

cubes:
  - server: Risk
    name: Positions
    levels: [Region, Desk, Book]
    measures:
      Exposure: {column: Amount, aggregate: sum, currency: USD}
    grants: {work: [risk], approve: [risk], load: [feeds]}

limits:
  - name: Desk exposure
    server: Risk
    cube: Positions
    measure: Exposure
    scope: Desk=*
    kpi_type: Greater Than
    values: [2500000]
    warning_threshold: 90
    start_date: 2020-01-01
    polling: EOD
