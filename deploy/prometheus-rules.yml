# Example alert rules for the metrics at /api/metrics. docs/deployment.md has the scrape configuration.
groups:
  - name: seepage
    rules:
      - alert: SeepageDown
        expr: up{job="seepage"} == 0
        for: 10m
        annotations:
          summary: Seepage does not answer, so nothing is being watched.
      - alert: SeepageNoCompleteScan
        expr: seepage_last_complete_scan_age_seconds > 50 * 3600
        for: 1d
        annotations:
          summary: No scan has been complete for days. Its page lists the problems.
      - alert: SeepageSourceFailing
        expr: seepage_source_state{state="failing"} == 1
        for: 26h
        annotations:
          summary: The source {{ $labels.source }} has failed in two daily scans.
      - alert: SeepageWatchFailing
        expr: seepage_watch_state{state=~"failing|overdue"} == 1
        for: 1h
        annotations:
          summary: Watch {{ $labels.watch }} ({{ $labels.kind }}) is {{ $labels.state }}.
      - alert: SeepageWatchLate
        expr: seepage_watch_age_seconds > 3 * seepage_watch_interval_seconds + 600
        annotations:
          summary: Watch {{ $labels.watch }} ({{ $labels.kind }}) has missed three polls.
      - alert: SeepageFallingBehind
        expr: min_over_time(seepage_watch_backlog_files{kind="news"}[1d]) > 20 or min_over_time(seepage_backlog_pages[1d]) > 5000
        annotations:
          summary: More comes in than is read.
      - alert: SeepageUnreviewedLeak
        expr: seepage_open_findings{verdict!="suspected"} > 0
        for: 4h
        annotations:
          summary: A leak has waited four hours for review.
      - alert: SeepageAlertsNotDelivered
        expr: seepage_failing_alert_channels > 0
        for: 1h
        annotations:
          summary: Seepage's own alerts are not getting through.
