groups:
  - name: action-tracker
    rules:
      - alert: ActionTrackerDown
        expr: up{job="action-tracker"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: Action Tracker or its database is not answering.}
      - alert: ActionTrackerCheckFails
        expr: action_tracker_check_ok == 0
        for: 2m
        labels: {severity: high}
        annotations: {summary: "The check {{ $labels.check }} fails. The status page says why."}
      - alert: ActionTrackerRejectsAlerts
        expr: increase(action_tracker_alert_outcomes_total{outcome="rejected"}[15m]) > 10
        labels: {severity: warning}
        annotations: {summary: "Alerts for {{ $labels.tracker }} are being rejected."}
      - alert: ActionTrackerFallsBehind
        expr: min_over_time(action_tracker_follower_backlog_changes[10m]) > 50000
        labels: {severity: warning}
        annotations: {summary: "The {{ $labels.follower }} are not keeping up with changes."}
