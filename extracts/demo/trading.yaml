trading_entities:
  - {code: BR, name: Brazil, grants: {view: [auditors], run: [analysts], load: [feeds, supervisors]}}
  - {code: RG, name: Rio Grande, require_title: true, grants: {view: [auditors], run: [analysts], load: [feeds, supervisors]}}
  # It has no data, to show a failed run.
  - {code: SG, name: Singapore, grants: {view: [auditors], run: [analysts], load: [feeds, supervisors]}}

extract_schedules:
  - {name: Morning, cron: 30 6 * * *, entities: [BR, RG], cut_off: -1}

cubes:
  - {server: Race, name: BR, grants: {work: [analysts], approve: [supervisors]}}
  - {server: Race, name: RG, grants: {work: [analysts], approve: [supervisors]}}

limits:
  - name: Net position of BR
    server: Race
    cube: BR
    measure: SignedQuantity
    scope: Unit=MT|Commodity=*
    kpi_type: Greater Than
    values: [20000]
    absolute: true
    warning_threshold: 90
    start_date: 2020-01-01
    polling: EOD
  - name: Unpriced position of RG
    server: Race
    cube: RG
    measure: SignedUnpricedQuantity
    scope: Unit=MT|Commodity=*
    kpi_type: Greater Than
    values: [40000]
    absolute: true
    warning_threshold: 90
    start_date: 2020-01-01
    polling: EOD
