# Prometheus rules, for daemons scraped as the job "acervo"; see docs/reference/operating.md.
groups:
  - name: acervo
    rules:
      - alert: AcervoDown
        expr: up{job="acervo"} == 0
        for: 5m
        annotations: {summary: "The daemon does not answer; see its log"}

      # The daemon reads this gauge from the catalog at each scrape.
      - alert: AcervoCatalogDown
        expr: up{job="acervo"} == 1 unless on (instance) acervo_damaged_blobs
        for: 5m
        annotations: {summary: "The daemon cannot read its database; read postgres/server.log, and check for a full disk"}

      - alert: AcervoBlobDamaged
        expr: acervo_damaged_blobs > 0
        for: 30m
        annotations: {summary: "A stored file is damaged and was not repaired; run acervo scrub, or publish it again if no mirror has it"}

      - alert: AcervoReplicaDamaged
        expr: acervo_replicas{state="damaged"} > 0
        for: 1h
        annotations: {summary: "{{ $labels.mirror }} holds wrong bytes; run acervo scrub"}

      - alert: AcervoMirrorFailing
        expr: acervo_mirror_failing == 1
        for: 1h
        annotations: {summary: "{{ $labels.mirror }} cannot be completed; acervo status says why"}

      - alert: AcervoMirrorBehind
        expr: acervo_mirror_bytes_left > 0
        for: 24h
        annotations: {summary: "{{ $labels.mirror }} has been behind for a day; acervo status says why"}

      - alert: AcervoVerificationOld
        expr: acervo_oldest_verification_age_seconds > 90 * 86400
        annotations: {summary: "A copy on {{ $labels.mirror }} was last verified 90 days ago; raise scrub.read"}

      - alert: AcervoErrors
        expr: sum by (instance) (rate(acervo_http_request_duration_seconds_count{status=~"5.."}[10m])) > 0.1
        for: 15m
        annotations: {summary: "Requests are failing; see the daemon's log"}
