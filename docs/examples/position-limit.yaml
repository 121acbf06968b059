# A position limit on the snapshots of BR. Apply trading.yaml first, which makes the cube Race/BR.
groups: [position-risk]

users:
  - {username: position-manager, groups: [position-risk]}

cubes:
  - {server: Race, name: BR, grants: {work: [position-risk], approve: [position-risk]}}

limits:
  - name: Net tonnes
    server: Race
    cube: BR
    measure: SignedQuantity
    scope: Unit=MT|Commodity=*
    kpi_type: Greater Than
    values: [350]
    absolute: true
    start_date: 2020-01-01
    polling: EOD
