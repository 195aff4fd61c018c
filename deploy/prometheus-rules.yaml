# Alerts for a job that runs each hour; list this file under rule_files.
# Scrape a Pushgateway with honor_labels: true. docs/notify.md lists the metrics.
groups:
  - name: whrecon
    rules:
      - alert: WhreconIncident
        expr: whrecon_alerting_incidents > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.pair }}{{ with $labels.value }} {{ . }}{{ end }}: the sender and the receiver differ; see whrecon incidents"

      # Two runs in a row failed or did not start, and the third is due.
      - alert: WhreconStale
        expr: time() - whrecon_last_success_timestamp_seconds > 3 * 3600
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pair }}: no successful run for {{ $value | humanizeDuration }}"

      # The rule above cannot see a pair that has no success to be old.
      - alert: WhreconNeverSucceeded
        expr: whrecon_last_run_timestamp_seconds unless whrecon_last_success_timestamp_seconds
        for: 3h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pair }}: no run has succeeded yet"

      # A lag of about 3 hours is normal: the watermark, the open hour and the wait for the next run.
      # Raise the limit for a pair whose receiver is slow. A split pair that lags alerts once, and not for each value too.
      - alert: WhreconVerificationLags
        expr: >-
          time() - whrecon_verified_until_timestamp_seconds{value=""} > 6 * 3600
          or on (pair) time() - whrecon_verified_until_timestamp_seconds > 6 * 3600
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pair }}{{ with $labels.value }} {{ . }}{{ end }}: the last {{ $value | humanizeDuration }} of data are not verified"

      - alert: WhreconUndeliveredMessages
        expr: whrecon_undelivered_messages > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pair }}{{ with $labels.value }} {{ . }}{{ end }}: a notify target did not take its message; see the job's log"

      # A config that does not load publishes nothing, and a restarted Pushgateway is empty until the next run.
      - alert: WhreconAbsent
        expr: absent(whrecon_last_run_timestamp_seconds)
        for: 3h
        labels: {severity: warning}
        annotations:
          summary: whrecon publishes no metrics
