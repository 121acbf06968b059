groups: [stewards, data-readers, onekey]
users:
  - {username: steward, groups: [stewards]}
  - {username: checker, groups: [stewards]}
  - {username: onekey, groups: [onekey]}
dcr:
  grants: {view: [data-readers], work: [stewards], events: [onekey]}
  routing:
    - {country: FR, type: HCO, to: stewards}
