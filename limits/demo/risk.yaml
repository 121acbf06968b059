cubes:
  - server: Risk
    name: Positions
    description: Each book's position and profit, by product. The demo sends today's afresh every few minutes.
    levels: [Region, Desk, Book, Product]
    date_column: Date
    measures:
      Exposure: {column: Exposure, currency: USD}
      Profit: {column: Profit, currency: USD}
    grants: {view: [auditors], work: [analysts], approve: [supervisors], load: [feeds, supervisors]}
  - server: Treasury
    name: Cash
    description: Cash by currency and account. The demo sends it late on purpose.
    levels: [Currency, Account]
    date_column: Date
    due: "08:00"
    measures:
      Balance: {column: Balance, currency: USD}
    grants: {view: [auditors], work: [analysts], approve: [supervisors], load: [feeds, supervisors]}

limits:
  - name: Desk exposure
    limit_id: MR-101
    server: Risk
    cube: Positions
    measure: Exposure
    scope: Desk=*
    kpi_type: Greater Than
    values: [50000000]
    warning_threshold: 90
    start_date: 2020-01-01
    polling: EOD
  - name: Firm exposure
    limit_id: MR-100
    server: Risk
    cube: Positions
    measure: Exposure
    kpi_type: Greater Than
    values: [220000000]
    warning_threshold: 90
    start_date: 2020-01-01
    polling: EOD
  - name: Americas options
    limit_id: MR-110
    server: Risk
    cube: Positions
    measure: Exposure
    scope: Region=Americas|Product=Options
    kpi_type: Greater Than
    values: [15000000]
    warning_threshold: 90
    start_date: 2020-01-01
    polling: Intraday
  - name: EMEA in euros
    limit_id: MR-120
    server: Risk
    cube: Positions
    measure: Exposure
    scope: Region=EMEA
    kpi_type: Greater Than
    values: [100000000]
    warning_threshold: 90
    start_date: 2020-01-01
    polling: EOD
    currency: EUR
  - name: Rates and credit together
    limit_id: MR-130
    server: Risk
    cube: Positions
    measure: Exposure
    scope: Desk=sum(Rates, Credit)
    kpi_type: Greater Than
    values: [90000000]
    warning_threshold: 90
    start_date: 2020-01-01
    polling: EOD
  - name: Asia in yen
    limit_id: MR-140
    server: Risk
    cube: Positions
    measure: Exposure
    scope: Region=Asia
    kpi_type: Greater Than
    values: [9000000000]
    warning_threshold: 90
    start_date: 2020-01-01
    polling: Intraday
    currency: JPY
  - name: Daily loss
    limit_id: MR-200
    server: Risk
    cube: Positions
    measure: Profit
    scope: Desk=*
    kpi_type: Less Than
    values: [-600000]
    warning_threshold: 90
    start_date: 2020-01-01
    polling: EOD
  - name: FX net position
    limit_id: MR-300
    server: Risk
    cube: Positions
    measure: Exposure
    scope: Desk=FX
    kpi_type: Not Between
    values: [-20000000, 20000000]
    warning_threshold: 90
    start_date: 2020-01-01
    polling: EOD
  - name: Cash floor
    limit_id: TR-100
    server: Treasury
    cube: Cash
    measure: Balance
    scope: Currency=*
    kpi_type: Less Than
    values: [10000000]
    warning_threshold: 90
    start_date: 2020-01-01
    polling: EOD
