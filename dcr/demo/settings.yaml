dcr:
  grants: {view: [auditors], work: [analysts], events: [feeds]}
  wait_for_ok_ov_before_accept: true
  routing:
    - {country: FR, type: HCO, to: stewards}
    - {country: CH, to: stewards}
