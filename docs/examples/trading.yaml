# Two trading entities, extracted each weekday morning as at the day before. Their data is in trading/.
groups: [controllers, middle-office, trading-feeds]

users:
  - {username: controller, groups: [controllers]}
  - {username: operator, groups: [middle-office]}
  - {username: trading-feed, groups: [trading-feeds]}

trading_entities:
  - code: BR
    name: Brazil
    grants: {view: [controllers], run: [middle-office], load: [trading-feeds]}
  - code: RG
    name: Rio Grande
    require_title: true
    grants: {view: [controllers], run: [middle-office], load: [trading-feeds]}

extract_schedules:
  - name: Morning
    cron: 30 6 * * mon-fri
    time_zone: America/Sao_Paulo
    entities: [BR, RG]
    cut_off: -1
